// Sends every request on to the same path at another server.
//
//   node redirector.mjs URL     prints its own
import { createServer } from "node:http";

const server = createServer((request, response) => {
  response.writeHead(302, { location: process.argv[2] + request.url }).end();
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
