// Serves public/, and tells open pages to reload when a file there changes.
import { readFile, watch } from "node:fs/promises";
import { createServer } from "node:http";

const files = { "/": ["index.html", "text/html"], "/style.css": ["style.css", "text/css"] };
const pages = new Set();

createServer(async (request, response) => {
  const [path] = request.url.split("?");
  if (path === "/changes") {
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    pages.add(response.on("close", () => pages.delete(response)));
  } else if (path in files) {
    const [name, type] = files[path];
    const body = await readFile(`public/${name}`);
    response.writeHead(200, { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store" }).end(body);
  } else {
    response.writeHead(404).end("Not found");
  }
}).listen(process.env.PORT ?? 3000, "localhost");

for await (const { filename } of watch("public")) {
  for (const page of pages) page.write(`data: ${filename}\n\n`);
}
