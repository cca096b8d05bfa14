// Serves the bare repositories in a folder over HTTP, through git's own backend, to one user.
//
//   node git-server.mjs FOLDER USER:PASSWORD     prints its URL
import { createServer } from "node:http";
import { runGitBackend } from "./git-backend.mjs";

const [folder, credential] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  if (request.headers.authorization !== `Basic ${btoa(credential)}`) {
    response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    return;
  }
  const { status, headers, body } = await runGitBackend(folder, request.url, request);
  response.writeHead(status, headers).end(body);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
