// What both APIs do alike: tokens, routes, pages, ETags and rate limits.
import { hash } from "node:crypto";

export const reply = (status, value, headers = {}) => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(value),
});

/** Thrown to end a call with this answer. */
export const failure = (status, message, more = {}) => reply(status, { message, ...more });

export function found(value) {
  if (!value) throw failure(404, "Not Found");
  return value;
}

/** One page of a list. `wrap` is for the lists that come inside an object. */
export function page({ url, repository }, items, wrap = (items) => items) {
  const asked = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
  const size = Math.min(asked, repository.pageSize);
  const number = Number(url.searchParams.get("page") ?? 1);
  const link = (number, relation) => {
    const other = new URL(url);
    other.searchParams.set("page", number);
    return `<${other}>; rel="${relation}"`;
  };
  const links = [link(1, "first"), ...(number * size < items.length ? [link(number + 1, "next")] : [])].join(", ");
  const answer = reply(200, wrap(items.slice((number - 1) * size, number * size)), { link: links });
  // An ETag covers only the body. A client cannot tell that a page cut this short is full, so here it covers the links too.
  return { ...answer, version: size < asked ? links : "" };
}

/** One page of a GraphQL connection. */
export function connection({ repository, body }, items) {
  const start = Number(body.variables.after ?? 0);
  const end = start + repository.pageSize;
  return { nodes: items.slice(start, end), pageInfo: { hasNextPage: end < items.length, endCursor: String(end) } };
}

export const lastChangedFirst = (items) => items.toSorted((a, b) => b.changed - a.changed);

/** Takes routes such as `GET pulls/:number`, and calls the one that fits with the call and each `:part`. */
export function route(routes, call, path) {
  for (const [pattern, handle] of Object.entries(routes)) {
    const parts = `${call.method} ${path}`.match(`^${pattern.replace(/:\w+/g, "([^/]+)")}$`);
    if (parts) return handle(call, ...parts.slice(1));
  }
  throw failure(404, "Not Found");
}

function withEtag(request, answer) {
  if (request.method !== "GET" || answer.status !== 200) return answer;
  const etag = `W/"${hash("sha1", answer.body + answer.version)}"`;
  if (request.headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...answer, headers: { ...answer.headers, etag } };
}

function dispatch(call, name, rest) {
  const { host, repository, token } = call;
  const { forge } = host;
  if (token && token !== host.token) throw forge.unauthorized;
  if (!name) return forge.answerOther(call);
  if (!token && forge.needsToken(call)) throw forge.unauthorized;
  if (token && repository?.rateLimit) return forge.throttle(call, repository.rateLimit);
  found(token || repository?.isPublic ? repository : null);
  return call.isGraphql ? forge.graphql(call) : route(forge.routes, call, rest);
}

export function answerApi(host, request, address, body) {
  const { method, headers } = request;
  const [path] = address.split("?");
  const token = headers.authorization?.replace(/^(Bearer|token) /, "");
  const isGraphql = path === "/api/graphql";
  const call = { host, method, headers, path, url: new URL(host.url + address), body, token, isGraphql };
  const [name, rest] = host.forge.locate(call);
  call.repository = host.repositories.get(name);
  let answer;
  try {
    answer = withEtag(request, dispatch(call, name, rest));
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    answer = thrown;
  }
  call.repository?.requests.push({ method, path: rest ?? "graphql", status: answer.status });
  return { ...answer, headers: { ...host.forge.headers, ...answer.headers } };
}
