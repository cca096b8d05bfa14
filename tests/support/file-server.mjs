// Serves the files of a folder, on loopback. Prints its URL.
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const server = createServer((request, response) => {
  const file = createReadStream(join(process.argv[2], new URL(request.url, "http://any").pathname));
  file.on("error", () => response.writeHead(404).end()).pipe(response);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
