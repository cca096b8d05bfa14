// An ACP agent that does nothing but talk. The prompt `COUNT PAUSE_MS` gets that many chunks, each its number and time.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

async function talk(count, pause) {
  const start = performance.now();
  for (let index = 0; index < count;) {
    let lines = "";
    // With no pause it writes many at once, so that it is not what is being measured.
    for (const end = Math.min(count, index + (pause ? 1 : 100)); index < end; index++) {
      const content = { type: "text", text: `${index}@${process.hrtime.bigint()} ` };
      const update = { sessionUpdate: "agent_message_chunk", content };
      lines += line({ method: "session/update", params: { sessionId: "one", update } });
    }
    if (!process.stdout.write(lines)) await once(process.stdout, "drain");
    const early = start + index * pause - performance.now();
    if (early > 0) await sleep(early);
  }
  return { stopReason: "end_turn" };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "one" }),
  "session/prompt": ({ prompt }) => talk(...prompt[0].text.split(" ").map(Number)),
};
for await (const text of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(text);
  if (methods[method]) process.stdout.write(line({ id, result: await methods[method](params) }));
}
