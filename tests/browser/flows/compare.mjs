// One message goes to several agents, their pages are compared, and one chat takes another's changes.
import assert from "node:assert/strict";
import { addAgents } from "../accounts.mjs";
import { addProject, api, eventually, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, isPhone, send } from "../drive.mjs";
import { previewOf } from "../preview.mjs";
import { choose } from "../shell.mjs";
import { chooseMode } from "../talk.mjs";

await drive(SIZE, async (page) => {
  addAgents({ ash: { env: { WHO: "ash" } }, birch: { env: { WHO: "birch" }, modes: {} } });
  await addProject("seeds", { fixture: "strict-site" });

  await page.goto(at("/new?agent=ash"));
  await chooseMode(page, "Ask");
  await choose(page, "Compare with another agent", "birch");
  await page.getByText("birch cannot ask first, so none of them will.").waitFor();
  await button(page, "Mode: Auto").click();
  await page.getByRole("menuitemradio", { name: /^Plan/ }).waitFor();
  assert.equal(await page.getByRole("menuitemradio", { name: /^Ask/ }).count(), 0);
  await page.keyboard.press("Escape");
  await checkAccessibility(page);

  // One fails to start, and the other is kept.
  await page.route("**/api/v1/chats", (route) =>
    route.request().postDataJSON()?.agent === "birch" ? route.abort() : route.continue(),
  );
  await send(page, "Sign the page\nRUN: echo $WHO > $WHO.txt");
  const failure = page.getByRole("alert").filter({ hasText: "birch did not start" });
  await failure.waitFor();
  await checkAccessibility(page);
  await page.unrouteAll({ behavior: "wait" });
  await button(failure, "Try again").click();
  await failure.waitFor({ state: "detached" });

  const candidate = (name) => page.getByRole("region", { name, exact: true });
  for (const name of ["ash", "birch"]) {
    if (isPhone) await page.getByRole("radio", { name }).check();
    await previewOf(candidate(name)).getByRole("heading", { name: "Seeds for spring" }).waitFor();
    await candidate(name).getByRole("link", { name: "1 file +1" }).waitFor();
  }
  assert.equal(await candidate("ash").isVisible(), !isPhone);
  await checkAccessibility(page);

  await candidate("birch").getByRole("link", { name: "Open chat" }).click();
  await page.waitForURL(/chats/);
  const chat = new URL(page.url()).pathname.split("/")[2];
  await untilState(chat, "idle");
  await choose(page, "Chat actions", "Combine with another chat");
  await page.getByRole("dialog").getByRole("radio", { name: "ash" }).check();
  await checkAccessibility(page);
  await button(page, "Bring in its changes").click();
  await eventually(async () => (await api("GET", `/chats/${chat}`)).changes.files === 2);

  await button(page, "Compare side by side").click();
  if (isPhone) await page.getByRole("radio", { name: "birch" }).check();
  await candidate("birch").getByRole("link", { name: "2 files +2" }).waitFor();

  await page.goto(at("/compare/nothing"));
  await page.getByRole("heading", { name: "There is no such comparison" }).waitFor();
});
