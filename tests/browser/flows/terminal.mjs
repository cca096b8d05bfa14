import assert from "node:assert/strict";
import { addProject, api, eventually, startChat, untilState } from "../arrange.mjs";
import { press } from "../code.mjs";
import { SIZE, ask, at, button, checkAccessibility, drive, isPhone } from "../drive.mjs";

const SERVER = `
  import { createServer } from "node:http";
  console.log("one\\nlistening");
  createServer((_, response) => response.end()).listen(process.env.PORT);
`;

await drive(SIZE, async (page) => {
  const typed = [];
  page.on("websocket", (socket) => {
    if (!socket.url().includes("/terminals/")) return;
    socket.on("framesent", ({ payload }) => typeof payload === "string" || typed.push(payload.toString()));
  });
  const files = { "server.mjs": SERVER, "toyon.json": JSON.stringify({ run: { web: "node server.mjs" } }) };
  await addProject("shop", { files });
  const chat = await startChat("shop", "Look around");
  await untilState(chat, "idle");
  await page.goto(at(`/chats/${chat}/terminal`));
  const panel = (name) => page.getByRole("tabpanel", { name, exact: true });
  const tab = (name) => page.getByRole("tab", { name, exact: true });
  const rows = (name, text) => panel(name).locator(".xterm-rows > div", { hasText: text });
  const untilLive = (name) => panel(name).locator("[aria-busy=false]").waitFor();
  async function run(name, command) {
    await untilLive(name);
    await panel(name).getByRole("textbox").focus();
    await page.keyboard.type(`${command}\n`);
  }

  // A log starts each line at the left, takes no input, and can be restarted.
  await rows("web", /^listening/).waitFor();
  await checkAccessibility(page);
  await run("web", "x");
  assert.deepEqual(typed, []);
  await press(button(page, "Restart the dev servers"));
  await rows("web", /^listening/)
    .nth(1)
    .waitFor();

  await press(button(page, "New shell"));
  await run("Shell 1", String.raw`printf '\033[6n\033[c'; read -rd c answers; echo "asked-$((1 + 1))"`);
  await rows("Shell 1", "asked-2").waitFor();
  await checkAccessibility(page);
  assert.ok(
    typed.some((keys) => /\[\d+;\d+R/.test(keys)),
    "a live query is answered",
  );

  // Replayed queries are not answered, after a reload or after the server has been killed.
  async function checkReplay(word) {
    await rows("Shell 1", "asked-2").waitFor();
    await run("Shell 1", `echo ${word}-$((1 + 2))`);
    await rows("Shell 1", `${word}-3`).waitFor();
    assert.equal(typed.join(""), `echo ${word}-$((1 + 2))\r`);
    assert.equal(await rows("Shell 1", "asked-2").count(), 1);
    await press(tab("web"));
    await untilLive("web");
    await eventually(async () => (await rows("web", /^listening/).count()) === 2);
    await press(tab("Shell 1"));
  }
  typed.length = 0;
  await page.reload();
  await checkReplay("reloaded");
  typed.length = 0;
  await ask("kill the server");
  await panel("Shell 1").getByText("Reconnecting").waitFor();
  await ask("start the server");
  await checkReplay("restarted");

  // Ctrl-C ends a flood.
  await run("Shell 1", "yes");
  await rows("Shell 1", /^y\s*$/)
    .nth(20)
    .waitFor();
  if (isPhone) await button(page, "Ctrl").tap();
  await page.keyboard.press(isPhone ? "c" : "Control+c");
  await run("Shell 1", "clear; echo calm-$((2 + 2))");
  await rows("Shell 1", "calm-4").waitFor();
  if (isPhone) {
    typed.length = 0;
    for (const key of ["Up", "Down", "Left", "Right"]) await button(page, key).tap();
    await eventually(() => typed.join("") === "\u001b[A\u001b[B\u001b[D\u001b[C");
  }

  // Output can neither write the clipboard nor open a link.
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("mine"));
  const link = at("/from-output");
  await run("Shell 1", String.raw`clear; printf '\033]52;c;eA==\a\033]8;;${link}\a%s-here\033]8;;\a\n' click`);
  const { x, y } = await rows("Shell 1", /^click-here/).boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await panel("Shell 1").locator(".xterm-cursor-pointer").waitFor();
  await page.mouse.click(x + 5, y + 5);
  await page.locator(".toast", { hasText: link }).waitFor();
  assert.equal(page.context().pages().length, 1);
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "mine");
  await press(button(page, "Dismiss"));

  await panel("Shell 1").getByRole("textbox").focus();
  await page.keyboard.press("Shift+Escape");
  await tab("Shell 1").and(page.locator(":focus")).waitFor();

  // Several at once, each fitted to the pane. One ends by itself, and one is closed.
  await press(button(page, "New shell"));
  await run("Shell 2", "echo columns=$(stty size | cut -d' ' -f2)");
  const columns = Number(/=(\d+)/.exec(await rows("Shell 2", /^columns=\d/).innerText())[1]);
  assert.ok(isPhone ? columns < 60 : columns > 80, `${columns} columns`);
  await run("Shell 2", "exit");
  await tab("Shell 2").waitFor({ state: "detached" });
  await press(tab("Shell 1"));
  await press(button(page, "Close this shell"));
  await tab("Shell 1").waitFor({ state: "detached" });
  await eventually(async () => (await api("GET", `/chats/${chat}/terminals`)).length === 1);
});
