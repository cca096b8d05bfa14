// A stand-in for Fly's proxy, as fly.toml's service describes it. It ends TLS, sets Fly's headers, and starts a stopped
// machine. Clients use it as their HTTPS proxy, so they dial the real name and ports, and reach nothing else.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { docker } from "./engine.mjs";
import { HOME, eventually, run } from "./host.mjs";

const PORT = 15000;
export const VISITOR = "198.51.100.7";

export async function startProxy({ service, host, container, address }) {
  const [key, certificate] = ["fly.key", "fly.crt"].map((name) => join(HOME, name));
  const subject = ["-subj", "/CN=fly", "-addext", `subjectAltName=DNS:${host}`];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    ...subject,
    "-keyout",
    key,
    "-out",
    certificate,
  ]);

  const target = { host: address, port: service.internal_port };
  const [check] = service.http_checks;
  const isHealthy = () =>
    new Promise((resolve) => {
      const { path, method, headers } = check;
      const request = http.request({ ...target, path, method, headers, agent: false, timeout: 1000 });
      request.on("response", (response) => resolve(response.resume().statusCode === 200));
      request.on("timeout", () => request.destroy());
      request.on("error", () => resolve(false)).end();
    });
  const wake = () =>
    eventually(async () => {
      if (await isHealthy()) return true;
      if (service.auto_start_machines) await docker("start", container);
    });

  /** The port that each client dialled, by its own. */
  const dialled = new Map();
  const headersOf = (request) => ({
    ...request.headers,
    "fly-client-ip": VISITOR,
    "fly-forwarded-port": dialled.get(request.socket.remotePort),
    // Fly adds the app's own address last.
    "x-forwarded-for": `${VISITOR}, 203.0.113.1`,
    "x-forwarded-proto": "https",
  });

  const tls = https.createServer({ key: readFileSync(key), cert: readFileSync(certificate) });
  tls.on("request", async (request, response) => {
    await wake();
    const { url: path, method } = request;
    const forwarded = http.request({ ...target, path, method, headers: headersOf(request), agent: false });
    forwarded.on("response", (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    request.pipe(forwarded).on("error", () => response.destroy());
    response.on("close", () => forwarded.destroy());
  });
  tls.on("upgrade", async (request, socket) => {
    await wake();
    const lines = Object.entries(headersOf(request)).map(([name, value]) => `${name}: ${value}\r\n`);
    const forwarded = connect(target).on("error", () => socket.destroy());
    forwarded.write(`GET ${request.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket.on("error", () => forwarded.destroy());
    socket.pipe(forwarded).pipe(socket);
  });

  const ranges = service.ports.filter(({ handlers }) => handlers.join() === "tls,http");
  const isOpen = (wanted) =>
    ranges.some(({ port, start_port = port, end_port = port }) => start_port <= wanted && wanted <= end_port);
  const sockets = new Set();
  const front = http.createServer((_, response) => response.writeHead(403).end());
  front.on("connect", (request, socket) => {
    const [name, port] = request.url.split(":");
    sockets.add(socket.on("error", () => {}));
    if (name !== host || !isOpen(Number(port))) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    dialled.set(socket.remotePort, port);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tls.emit("connection", socket);
  });
  await once(front.listen(PORT, "127.0.0.1"), "listening");

  function close() {
    front.close();
    for (const socket of sockets) socket.destroy();
  }
  return { url: `http://127.0.0.1:${PORT}`, certificate, wake, close };
}
