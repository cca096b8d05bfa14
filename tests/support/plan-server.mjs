// Stands in for the services behind Claude's and ChatGPT's plans: sign-in by code, renewal, and a usage limit.
// Model requests that carry a current token go on to a model server. Prints its URL.
//
//   node plan-server.mjs MODEL_SERVER_URL ITS_KEY
//
// POST /test/approve enters the code, /test/expire ends the access token, and /test/limit uses up the plan for 3 s.
// GET /test/seen reports the renewals, and the headers of the latest model request.
import { createServer, request as forward } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [models, key] = process.argv.slice(2);
const SETUP_TOKEN = "sk-ant-oat01-made-up-plan-token";
const state = { approved: false, renewals: 0, access: undefined, limitedUntil: 0, headers: {} };

function grant() {
  const claims = {
    exp: Math.floor(Date.now() / 1000) + 3600,
    "https://api.openai.com/auth": { chatgpt_account_id: "team-1" },
  };
  const jwt = (signature) => `eyJ9.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.${signature}`;
  state.access = jwt(`made-up-access-${state.renewals}`);
  return { access_token: state.access, id_token: jwt("id"), refresh_token: `made-up-refresh-${state.renewals}` };
}

/** Each returns the body, or a status. */
const routes = {
  "/api/accounts/deviceauth/usercode": () => ({ device_auth_id: "device", user_code: "ABCD-1234", interval: "1" }),
  "/api/accounts/deviceauth/token": (body) =>
    state.approved && JSON.parse(body).device_auth_id === "device"
      ? { authorization_code: "code", code_verifier: "verifier" }
      : 403,
  async "/oauth/token"(body) {
    if (!body.startsWith("{")) return new URLSearchParams(body).get("code_verifier") === "verifier" ? grant() : 400;
    if (JSON.parse(body).refresh_token !== `made-up-refresh-${state.renewals}`) return 401;
    state.renewals++;
    // Long enough for another request to try the same, spent token.
    await sleep(300);
    return grant();
  },
  "/test/approve": () => (state.approved = true),
  "/test/expire": () => (state.access = "none"),
  "/test/limit": () => ({ until: (state.limitedUntil = Math.ceil(Date.now() / 1000) + 3) }),
  "/test/seen": () => state,
};

const server = createServer(async (request, response) => {
  const { url, headers } = request;
  const body = await text(request);
  const answer = (status, json, more) =>
    response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(json));
  if (routes[url]) {
    const result = await routes[url](body);
    return typeof result === "number" ? answer(result, {}) : answer(200, result);
  }
  state.headers = headers;
  if (![state.access, SETUP_TOKEN].some((token) => headers.authorization === `Bearer ${token}`)) return answer(401, {});
  const reset = state.limitedUntil;
  if (Date.now() < reset * 1000) {
    if (url.includes("/responses")) return answer(429, { error: { type: "usage_limit_reached", resets_at: reset } });
    const limit = { "anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": reset };
    return answer(429, { type: "error", error: { type: "rate_limit_error" } }, limit);
  }
  const passOn = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  forward(models + url, { method: "POST", headers: { authorization: `Bearer ${key}` } }, passOn).end(body);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
