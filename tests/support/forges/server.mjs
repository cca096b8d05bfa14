// A stand-in for GitHub Enterprise or GitLab: its API, and real git on the same origin. Tests steer it at /_controls.
//
//   node server.mjs github|gitlab FOLDER TOKEN [SUB_PATH]     prints its URL
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { runGitBackend } from "../git-backend.mjs";
import { answerApi, reply } from "./api.mjs";
import { control } from "./controls.mjs";
import { github } from "./github.mjs";
import { gitlab } from "./gitlab.mjs";

const [kind, folder, token, subPath = ""] = process.argv.slice(2);
const host = { forge: { github, gitlab }[kind], folder, token, repositories: new Map() };

async function answerGit(request, path) {
  const [, name, rest] = path.match(/^\/(.+?)(?:\.git)?(\/(?:info\/refs\?.*|git-(?:upload|receive)-pack))$/) ?? [];
  if (!name) return { status: 404, body: "Not found" };
  const repository = host.repositories.get(name);
  const isPush = rest.endsWith("git-receive-pack");
  const credential = Buffer.from(request.headers.authorization?.replace("Basic ", "") ?? "", "base64").toString();
  if (!credential.endsWith(`:${token}`) && (isPush || !repository?.isPublic)) {
    return { status: 401, headers: { "www-authenticate": 'Basic realm="git"' } };
  }
  if (!repository) return { status: 404, body: "Repository not found" };
  const answer = await runGitBackend(folder, `/${name}.git${rest}`, request);
  if (isPush && request.method === "POST") repository.follow();
  return answer;
}

async function answer(request) {
  if (!request.url.startsWith(`${subPath}/`)) return { status: 404, body: "Not found" };
  const path = request.url.slice(subPath.length);
  if (!/^\/(api|_controls)\//.test(path)) return answerGit(request, path);
  const body = JSON.parse((await text(request)) || "{}");
  if (path.startsWith("/api/")) return answerApi(host, request, path, body);
  return reply(200, control(host, path.slice("/_controls/".length), body) ?? null);
}

async function listen(answer) {
  const server = createServer(async (request, response) => {
    const { status, headers, body } = await answer(request).catch((error) => ({ status: 500, body: error.stack }));
    response.writeHead(status, headers).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

// GitHub keeps logs in a store at another origin, which must never see a token.
host.logStore = await listen(async (request) => {
  const checks = [...host.repositories.values()].flatMap((repository) => repository.checks);
  const check = checks.find((check) => request.url === `/${check.id}`);
  return request.headers.authorization ? { status: 400 } : { status: 200, body: check.log };
});
host.url = (await listen(answer)) + subPath;
console.log(host.url);
