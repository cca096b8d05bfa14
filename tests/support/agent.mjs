// A scripted ACP agent, for what a real one cannot be made to do on cue. Each line of a prompt is a step:
//
//   RUN: <command>    run it, as a tool call
//   SAY: <text>       reply with it
//   STREAM: <n> [ms]  reply with "0 1 2 ...", a chunk each
//   ASK: <title>      ask permission, and reply with the option chosen
//   PERMIT: <json>    the same, for that tool call
//   FORM: <json>      as below, with that `message` and `requestedSchema`
//   QUESTION: <text>  ask a question with a form, and reply with the answer as JSON
//   UPDATE: <json>    send that `session/update`
//   MARKDOWN: <json>  reply with that string, a word a chunk
//   TOOLS: <n>        make that many tool calls, with a line of text before each
//   WORK: <s> <rate>  for that many seconds, send that many updates a second: Markdown, code and tools, half in subagents
//   REPEAT: <json>    send that `session/update` for ever
//   WRITE: <json>     put `newText` in place of `oldText` in `path`, with no tool call
//   SLEEP: <ms>
//   ECHO              reply with all that the prompt held, and the options in force
//   RECALL            reply with the number of prompts in this conversation
//   GARBAGE           print lines that are not ACP
//   EXIT              exit in the middle of a line
//   WAIT              go on until cancelled
//   HANG              go on for ever
//   LISTEN            wait for a message in mid-turn, and follow its steps
//
// $CUES, a JSON object, gives the steps for prompts that start with one of its keys.
import { exec } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const HISTORY = `${process.env.HOME}/history`;
const answers = new Map();
let cancel;
let isCancelled = false;
/** Takes a message in mid-turn, while a step listens for one. */
let steer;
let nextId = 1;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (fields) => send({ method: "session/update", params: { sessionId: "one", update: fields } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
function request(method, params) {
  const id = nextId++;
  send({ id, method, params: { sessionId: "one", ...params } });
  return new Promise((resolve) => answers.set(id, resolve));
}

const chosen = { model: "quick", effort: "low" };
function select(id, name, category, values) {
  const options = values.map((value) => ({ value, name: value[0].toUpperCase() + value.slice(1) }));
  return { id, name, category, type: "select", currentValue: chosen[id], options };
}
const configOptions = () => [
  select("model", "Model", "model", ["quick", "careful"]),
  select("effort", "Effort", "thought_level", ["low", "high"]),
];
function opened() {
  const availableCommands = [
    { name: "review", description: "Review the changes", input: { hint: "what to look for" } },
    { name: "compact", description: "Shorten the conversation" },
  ];
  update({ sessionUpdate: "available_commands_update", availableCommands });
  return { sessionId: "one", configOptions: configOptions() };
}
const history = () => (existsSync(HISTORY) ? readFileSync(HISTORY, "utf8").trim().split("\n") : []);

const source = (round) => `export function total${round}(items: Item[], discount = 0): number {
  // Prices are in cents, so nothing is lost to rounding.
  const sum = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  if (discount < 0 || discount > 1) throw new RangeError("A discount is between 0 and 1");
  return Math.round(sum * (1 - discount));
}
`;
const report = (round) => `## Round ${round}

The total in \`src/cart.ts:12\` **ignores the quantity**, so two of a thing cost the same as one. I will:

- [x] multiply by the quantity
- [ ] cover it with a [test](https://example.com/testing)

\`\`\`ts
${source(round).repeat(3)}\`\`\`

| Basket | Before | After |
| --- | ---: | ---: |
| Two mugs | 12.00 | 24.00 |
| One mug | 12.00 | 12.00 |
`;

/** Updates without end, like those of an agent at work. */
function* work() {
  for (let round = 0; ; round++) {
    for (const text of report(round).split(/(?<=\w )/)) {
      yield { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    }
    const output = [{ type: "content", content: { type: "text", text: `\`\`\`\n${source(round).repeat(10)}\`\`\`` } }];
    const edit = [{ type: "diff", path: "src/cart.ts", oldText: source(round), newText: source(round + 1) }];
    const reads = Array.from({ length: 6 }, (_, index) => ["read", `Read src/part-${index}.ts`, output]);
    for (const [kind, title, content] of [
      ...reads,
      ["edit", "Edit src/cart.ts", edit],
      ["execute", "npm test", output],
    ]) {
      const toolCallId = `call-${nextId++}`;
      yield { sessionUpdate: "tool_call", toolCallId, title, kind, status: "pending" };
      yield { sessionUpdate: "tool_call_update", toolCallId, status: "in_progress" };
      yield { sessionUpdate: "tool_call_update", toolCallId, status: "completed", content };
    }
  }
}

/** They take turns, so no two updates can be merged into one event. */
function* workWithSubagents() {
  const [own, theirs] = [work(), work()];
  for (;;) {
    const toolCallId = `call-${nextId++}`;
    yield { sessionUpdate: "tool_call", toolCallId, title: "Review the cart", kind: "think", status: "in_progress" };
    for (let count = 0; count < 500; count++) {
      yield own.next().value;
      yield { ...theirs.next().value, _meta: { scripted: { parentToolUseId: toolCallId } } };
    }
    yield { sessionUpdate: "tool_call_update", toolCallId, status: "completed" };
  }
}

const steps = {
  async RUN(command) {
    const toolCallId = `call-${nextId++}`;
    update({ sessionUpdate: "tool_call", toolCallId, title: command, kind: "execute", status: "in_progress" });
    let output = "";
    const child = exec(command);
    for (const pipe of [child.stdout, child.stderr]) pipe.on("data", (text) => (output += text));
    const [code] = await once(child, "exit");
    const content = output ? [{ type: "content", content: { type: "text", text: `\`\`\`\n${output}\`\`\`` } }] : [];
    update({ sessionUpdate: "tool_call_update", toolCallId, status: code === 0 ? "completed" : "failed", content });
  },
  SAY: (text) => say(text),
  async STREAM(argument) {
    const [count, pause] = argument.split(" ").map(Number);
    for (let index = 0; index < count && !isCancelled; index++) {
      if (!say(`${index} `)) await once(process.stdout, "drain");
      if (pause) await sleep(pause);
    }
  },
  ASK: (title) => steps.PERMIT(JSON.stringify({ title })),
  async PERMIT(json) {
    const options = [
      { optionId: "no", name: "Reject", kind: "reject_once" },
      { optionId: "yes", name: "Allow", kind: "allow_once" },
    ];
    const toolCall = { toolCallId: `call-${nextId++}`, ...JSON.parse(json) };
    const { outcome } = await request("session/request_permission", { toolCall, options });
    say(outcome.optionId ?? "cancelled");
  },
  QUESTION(message) {
    const choices = (...names) => names.map((name) => ({ const: name, title: name, description: `Use ${name}` }));
    const properties = {
      database: { type: "string", title: "Database", oneOf: choices("SQLite", "Postgres") },
      extras: { type: "array", title: "Extras", items: { anyOf: choices("Search", "Export") } },
      other: { type: "string", title: "Other" },
    };
    const requestedSchema = { type: "object", properties, required: ["database"] };
    return steps.FORM(JSON.stringify({ message, requestedSchema }));
  },
  async FORM(json) {
    const { action, content } = await request("elicitation/create", { mode: "form", ...JSON.parse(json) });
    say(content ? JSON.stringify(content) : action);
  },
  UPDATE: (json) => update(JSON.parse(json)),
  async MARKDOWN(json) {
    for (const word of JSON.parse(json).split(/(?<= )/)) {
      say(word);
      await sleep(2);
    }
  },
  async TOOLS(count) {
    for (let index = 0; index < Number(count); index++) {
      say(`Step ${index}.`);
      const call = {
        toolCallId: `call-${nextId++}`,
        title: `Read file-${index}.js`,
        kind: "read",
        status: "completed",
      };
      if (!update({ sessionUpdate: "tool_call", ...call })) await once(process.stdout, "drain");
    }
  },
  async WORK(argument) {
    const [seconds, rate] = argument.split(" ").map(Number);
    const [updates, start] = [workWithSubagents(), Date.now()];
    for (let sent = 0; Date.now() - start < seconds * 1000 && !isCancelled; await sleep(1)) {
      for (; sent < ((Date.now() - start) * rate) / 1000; sent++) update(updates.next().value);
    }
  },
  async REPEAT(json) {
    for (;;) await (update(JSON.parse(json)) ? sleep(1) : once(process.stdout, "drain"));
  },
  WRITE(json) {
    const { path, oldText, newText } = JSON.parse(json);
    writeFileSync(path, readFileSync(path, "utf8").split(oldText).join(newText));
  },
  SLEEP: (ms) => sleep(Number(ms)),
  ECHO(_, prompt) {
    const blocks = prompt.map(({ text, mimeType }) => text ?? `[${mimeType}]`);
    say([...blocks, `model=${chosen.model} effort=${chosen.effort}`].join("\n\n"));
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
  async LISTEN() {
    const prompt = await Promise.race([new Promise((resolve) => (steer = resolve)), steps.WAIT()]);
    steer = undefined;
    return prompt === "cancelled" ? prompt : follow(prompt);
  },
};

async function follow(prompt) {
  const [{ text }] = prompt;
  const script = JSON.parse(process.env.CUES ?? "{}")[text.split("\n")[0]] ?? text;
  for (const [, verb, argument] of script.matchAll(/^([A-Z]+)(?:: (.*))?$/gm)) {
    if ((await steps[verb]?.(argument, prompt)) === "cancelled") return "cancelled";
  }
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, promptCapabilities: { image: true } },
  }),
  "session/new": opened,
  "session/load"() {
    for (const prompt of history()) say(`replayed ${prompt}`);
    return opened();
  },
  "session/set_mode": () => ({}),
  "session/set_config_option"({ configId, value }) {
    chosen[configId] = value;
    return { configOptions: configOptions() };
  },
  async "session/prompt"({ prompt }) {
    const [{ text }] = prompt;
    isCancelled = false;
    appendFileSync(HISTORY, `${JSON.stringify(text)}\n`);
    return { stopReason: (await follow(prompt)) ?? (isCancelled ? "cancelled" : "end_turn") };
  },
  "_session/steering"({ prompt }) {
    steer?.(prompt);
    return { outcome: steer ? "injected" : "promptRequired" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "session/cancel") {
    isCancelled = true;
    cancel?.();
  } else if (method) send({ id, result: await methods[method](params) });
  else answers.get(id)?.(result);
});
