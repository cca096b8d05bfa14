// Answers any request with a description of it, and acts as a proxy that tunnels only to itself. Prints its URL.
// Given a file with a key and its certificate, it speaks TLS.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

const pem = process.argv[2] && readFileSync(process.argv[2]);
const server = pem ? https.createServer({ key: pem, cert: pem }) : http.createServer();
server.on("request", async (request, response) => {
  const { method, url, headers } = request;
  const wanted = new URL(url, "http://any").searchParams;
  for (const [name, value] of wanted) if (name !== "status") response.appendHeader(name, value);
  response.statusCode = Number(wanted.get("status") ?? 200);
  response.end(JSON.stringify({ method, url, headers, body: await text(request), pid: process.pid }));
});
server.on("connect", (request, socket) => {
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  const body = JSON.stringify({ tunnel: request.url, headers: request.headers });
  socket.once("data", () => socket.end(`HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`));
});
const host = process.env.HOST ?? "127.0.0.1";
server.listen(process.env.PORT ?? 0, host, () => console.log(`http://${host}:${server.address().port}`));
