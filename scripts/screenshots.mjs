// Takes the README's pictures, of the sample app and a scripted agent. Run it with `make screenshots`.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { addProject, api, startChat, untilState } from "../tests/browser/arrange.mjs";
import { DESK, PHONE, at, drive } from "../tests/browser/drive.mjs";

const sample = (path) => readFileSync(new URL(`../server/src/projects/sample/app/${path}`, import.meta.url), "utf8");
const image = (name) => fileURLToPath(new URL(`../docs/images/${name}.png`, import.meta.url));

const say = (text) => `MARKDOWN: ${JSON.stringify(text)}`;
let calls = 0;
const tool = (kind, title, more) =>
  `UPDATE: ${JSON.stringify({ sessionUpdate: "tool_call", toolCallId: `shown-${calls++}`, kind, title, status: "completed", ...more })}`;
const edit = (path, oldText, newText) => [
  `WRITE: ${JSON.stringify({ path, oldText, newText })}`,
  tool("edit", `Edit ${path}`, { content: [{ type: "diff", path, oldText, newText }] }),
];
const plant = (name, note, price) => `      <li><h2>${name}</h2><p>${note}</p><b>$${price}</b></li>\n`;
const choice = (title, description) => ({ const: title, title, description });
const shipping = {
  message: "How should shipping be priced?",
  requestedSchema: {
    type: "object",
    properties: {
      price: {
        type: "string",
        title: "Shipping",
        oneOf: [
          choice("A flat $8", "Simple, and loses a little on large pots"),
          choice("By pot size", "Needs a size for each plant"),
          choice("Free over $60", "Otherwise a flat $8"),
        ],
      },
    },
  },
};

const SHOWN = "Give the shop a name, some colour and more plants";
const ASKING = "Add shipping to the checkout";
const cues = {
  "Write care notes for each plant": [...edit("public/index.html", "A sample app", "Care notes"), say("Done.")],
  "Fix the spacing on narrow screens": [...edit("public/style.css", "3rem 1.5rem", "2rem 1rem"), say("Done.")],
  "Sort the plants by price": [say("Reading the list."), "WAIT"],
  [ASKING]: [
    tool("read", "Read server.mjs"),
    tool("search", "Search for price"),
    say("Prices are in the page, and there is no notion of weight or size yet. One thing decides the rest."),
    `FORM: ${JSON.stringify(shipping)}`,
  ],
  [SHOWN]: [
    tool("read", "Read public/index.html"),
    tool("read", "Read public/style.css"),
    say("The accent is one token, so the heading and the cards can change together."),
    ...edit("public/style.css", "--accent: #6b7280; /* undecided */", "--accent: #c2352b;"),
    ...edit(
      "public/index.html",
      "Untitled plant shop</h1>\n    <p>A sample app, for trying Toyon.",
      "Hard to Kill</h1>\n    <p>California natives for forgetful gardeners.",
    ),
    ...edit(
      "public/index.html",
      "      <!-- room for one more -->\n",
      plant("Toyon", "Red berries all winter. Wants no water at all.", 24) +
        plant("Ceanothus", "Blue in April, and loud with bees.", 28) +
        plant("Matilija poppy", "Flowers the size of a saucer.", 22) +
        plant("Deer grass", "Catches the evening light.", 12),
    ),
    say(
      "The shop is now **Hard to Kill**.\n\n- The accent in `public/style.css:2` is berry red\n- There are four more plants, all natives\n\nThe grid wraps by itself, so phones need no change.",
    ),
  ],
};

await drive({ ...DESK, deviceScaleFactor: 1.5 }, async (desk, { anotherDevice }) => {
  const file = `${process.env.HOME}/.toyon/agents.json`;
  const CUES = JSON.stringify(
    Object.fromEntries(Object.entries(cues).map(([text, steps]) => [text, steps.join("\n")])),
  );
  const { scripted } = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ scripted: { ...scripted, name: "Scripted agent", env: { CUES } } }));
  const paths = ["public/index.html", "public/style.css", "server.mjs", "toyon.json"];
  await addProject("plant-shop", { files: Object.fromEntries(paths.map((path) => [path, sample(path)])) });

  const chats = {};
  for (const [text, steps] of Object.entries(cues)) {
    const chat = (chats[text] = await startChat("plant-shop", text));
    await untilState(chat, { WAIT: "working", FORM: "waiting" }[steps.at(-1).slice(0, 4)] ?? "idle");
    await api("PUT", `/chats/${chat}/read`, { seq: 1_000_000 });
  }

  await desk.goto(at(`/chats/${chats[SHOWN]}`));
  await desk.frameLocator('iframe[title="Preview"]').getByText("Deer grass").waitFor();
  await desk.getByText("so phones need no change").waitFor();
  await desk.screenshot({ path: image("desk"), animations: "disabled" });

  const phone = await anotherDevice({ ...PHONE, deviceScaleFactor: 2, colorScheme: "dark" });
  await phone.goto(at(`/chats/${chats[ASKING]}`));
  await phone.getByText("Free over $60").waitFor();
  await phone.screenshot({ path: image("phone"), animations: "disabled" });
});
