// A scripted ACP agent, for what a real one cannot be made to do on cue. Each line of a prompt is a step:
//
//   RUN: <command>    run it, as a tool call
//   SAY: <text>       reply with it
//   STREAM: <n> [ms]  reply with "0 1 2 ...", a chunk each
//   ASK: <title>      ask permission, and reply with the option chosen
//   RECALL            reply with the number of prompts in this conversation
//   GARBAGE           print lines that are not ACP
//   EXIT              exit in the middle of a line
//   WAIT              go on until cancelled
//   HANG              go on for ever
import { exec } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const HISTORY = `${process.env.HOME}/history`;
const answers = new Map();
let cancel;
let nextId = 1;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (fields) => send({ method: "session/update", params: { sessionId: "one", update: fields } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const history = () => (existsSync(HISTORY) ? readFileSync(HISTORY, "utf8").trim().split("\n") : []);

const steps = {
  async RUN(command) {
    const toolCallId = `call-${nextId++}`;
    update({ sessionUpdate: "tool_call", toolCallId, title: command, kind: "execute", status: "in_progress" });
    const [code] = await once(exec(command), "exit");
    update({ sessionUpdate: "tool_call_update", toolCallId, status: code === 0 ? "completed" : "failed" });
  },
  SAY: say,
  async STREAM(argument) {
    const [count, pause] = argument.split(" ").map(Number);
    for (let index = 0; index < count; index++) {
      if (!say(`${index} `)) await once(process.stdout, "drain");
      if (pause) await sleep(pause);
    }
  },
  async ASK(title) {
    const id = nextId++;
    const options = [
      { optionId: "no", name: "Reject", kind: "reject_once" },
      { optionId: "yes", name: "Allow", kind: "allow_once" },
    ];
    const toolCall = { toolCallId: `call-${id}`, title };
    send({ id, method: "session/request_permission", params: { sessionId: "one", toolCall, options } });
    const { outcome } = await new Promise((resolve) => answers.set(id, resolve));
    say(outcome.optionId ?? "cancelled");
  },
  RECALL: () => say(`${history().length} prompts`),
  GARBAGE: () => process.stdout.write(Buffer.from("Welcome!\n{\n\xff\xfe\n[1]\n", "latin1")),
  EXIT() {
    writeSync(2, "out of luck\n");
    writeSync(1, '{"jsonrpc":');
    process.exit(7);
  },
  WAIT: () => new Promise((resolve) => (cancel = () => resolve("cancelled"))),
  HANG: () => new Promise(() => {}),
};

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": () => ({ sessionId: "one" }),
  "session/load"() {
    for (const prompt of history()) say(`replayed ${prompt}`);
    return {};
  },
  "session/set_mode": () => ({}),
  async "session/prompt"({ prompt: [{ text }] }) {
    appendFileSync(HISTORY, `${JSON.stringify(text)}\n`);
    for (const [, verb, argument] of text.matchAll(/^([A-Z]+)(?:: (.*))?$/gm)) {
      if ((await steps[verb]?.(argument)) === "cancelled") return { stopReason: "cancelled" };
    }
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "session/cancel") cancel?.();
  else if (method) send({ id, result: await methods[method](params) });
  else answers.get(id)?.(result);
});
