// A server that stops itself is kept on by a tab that is on screen. A hidden one neither keeps it on nor wakes it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { api, eventually, untilState } from "../arrange.mjs";
import { SIZE, ask, at, button, checkAccessibility, drive, send } from "../drive.mjs";
import { openProject, previewOf } from "../preview.mjs";
import { setHidden } from "../shell.mjs";
import { replies } from "../talk.mjs";

const STOP_AFTER_MS = 8000;
const home = `${process.env.HOME}/.toyon`;
const isUp = () =>
  fetch(`${JSON.parse(readFileSync(`${home}/server.json`, "utf8")).url}/healthz`).then(Boolean, () => false);

await drive(SIZE, async (page) => {
  const chat = await openProject(page, "seeds", { fixture: "strict-site" });
  await api("POST", `/chats/${chat}/messages`, { mode: "ask", text: 'PERMIT: {"rawInput":{"command":"make"}}' });
  await untilState(chat, "waiting");
  await ask("kill the server");
  writeFileSync(`${home}/config.toml`, `stop_after = "${STOP_AFTER_MS}ms"\n${readFileSync(`${home}/config.toml`)}`);
  await ask("start the server");
  await page.reload();
  await previewOf(page).getByRole("heading", { name: "Seeds for spring" }).waitFor();
  await sleep(STOP_AFTER_MS * 1.5);
  assert.ok(await isUp());

  await setHidden(page, true);
  await eventually(async () => !(await isUp()));
  await page.locator('iframe[title="Preview"]').waitFor({ state: "detached" });
  const calls = [];
  for (const kind of ["request", "websocket"]) page.on(kind, (call) => calls.push(call.url()));
  await sleep(4000);
  assert.deepEqual(calls, []);

  await setHidden(page, false);
  await page.getByText("Run toyon to start it").waitFor();
  await ask("start the server");
  await button(page, "Allow").click();
  await replies(page).getByText("yes").waitFor();
  await untilState(chat, "idle");
  await send(page, "SAY: Still here");
  await replies(page).getByText("Still here").waitFor();

  const settings = { name: "Weekly", project: "seeds", text: "Tidy", agent: "scripted", schedule: "0 0 1 1 *" };
  await api("POST", "/triggers", { settings });
  await page.goto(at("/triggers"));
  await page.getByText("A schedule keeps it on").waitFor();
  await checkAccessibility(page);
});
