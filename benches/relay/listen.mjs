// Has agent.mjs talk through a relay, and prints as JSON what reached this client's event stream.
//
//   node listen.mjs toyon CHAT_URL TOKEN COUNT PAUSE_MS
//   node listen.mjs sandbox-agent ACP_URL - COUNT PAUSE_MS
import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const [relay, url, token, count, pause] = process.argv.slice(2);
const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", accept: "application/json" };
const post = async (to, body) => (await fetch(to, { method: "POST", headers, body: JSON.stringify(body) })).json();
const text = `${count} ${pause}`;

const relays = {
  async toyon() {
    const { last_seq } = await (await fetch(url, { headers })).json();
    const speak = () => post(`${url}/messages`, { text });
    return {
      stream: `${url}/events?after=${last_seq}`,
      speak,
      words: (event) => event.type === "agent_text" && event.text,
    };
  },
  async "sandbox-agent"() {
    const call = (id, method, params) => post(`${url}?agent=claude`, { jsonrpc: "2.0", id, method, params });
    await call(1, "initialize", { protocolVersion: 1 });
    await call(2, "session/new", { cwd: "/", mcpServers: [] });
    const speak = () => call(3, "session/prompt", { sessionId: "one", prompt: [{ type: "text", text }] });
    return { stream: url, speak, words: (event) => event.params?.update?.content.text };
  },
};

const { stream, speak, words } = await relays[relay]();
const [response] = await once(get(stream, { headers: { ...headers, accept: "text/event-stream" } }), "response");
const delays = [];
let [rest, first, last] = ["", undefined, undefined];
response.setEncoding("utf8").on("data", (piece) => {
  const now = process.hrtime.bigint();
  const lines = (rest + piece).split("\n");
  rest = lines.pop();
  for (const data of lines.filter((line) => line.startsWith("data:"))) {
    for (const [, sent] of (words(JSON.parse(data.slice(5))) || "").matchAll(/@(\d+) /g)) {
      first ??= BigInt(sent);
      last = now;
      delays.push(Number(now - BigInt(sent)) / 1e6);
    }
  }
});
await speak();
// What has not come after two quiet seconds is lost.
for (let heard = -1; delays.length < count && (heard < delays.length || heard === 0); await sleep(2000))
  heard = delays.length;
delays.sort((a, b) => a - b);
const rate = delays.length / (Number(last - first) / 1e9);
console.log(JSON.stringify({ rate, lost: count - delays.length, p99: delays[Math.floor(delays.length * 0.99)] }));
process.exit();
