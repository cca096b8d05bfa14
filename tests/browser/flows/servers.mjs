// One server under two names is two origins, which is all that a browser knows of two servers.
import assert from "node:assert/strict";
import { api } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { choose, heading } from "../shell.mjs";

await drive(SIZE, async (page) => {
  const home = new URL(at("/"));
  const work = new URL(`http://localhost:${home.port}`);
  const dialog = page.getByRole("dialog");
  async function listed() {
    await page.getByRole("button", { name: "switch server" }).click();
    await page.getByRole("menu").waitFor();
    const names = await page.getByRole("menuitemradio").allInnerTexts();
    await checkAccessibility(page);
    await page.keyboard.press("Escape");
    return names;
  }

  await choose(page, "switch server", "Add a server");
  await dialog.getByLabel("Address").fill("javascript:alert(1)");
  await button(dialog, "Add").click();
  await dialog.getByText("That is not a server's address").waitFor();
  await dialog.getByLabel("Address").fill(`${work}#code=secret`);
  await dialog.getByLabel("Name").fill("Work");
  await button(dialog, "Add").click();

  const token = await page.evaluate(() => localStorage.getItem("toyon.token"));
  const visited = [];
  page.on("framenavigated", (frame) => visited.push(frame.url()));
  await choose(page, "switch server", "Work");
  await heading(page, "Sign in to Toyon").waitFor();
  assert.equal(page.url(), work.href);
  assert.ok(visited.some((url) => url.includes("#server=")));
  assert.doesNotMatch(visited.join(), new RegExp(`${token}|secret`));
  await checkAccessibility(page);

  await page.getByLabel("Token").fill((await api("POST", "/sign-in-links")).url);
  await button(page, "Sign in").click();
  await dialog.getByText(home.origin).waitFor();
  await checkAccessibility(page);
  await button(dialog, "Add").click();
  assert.deepEqual((await listed()).sort(), ["Work", home.host]);

  await choose(page, "switch server", home.host);
  await page.waitForURL(home.href);
  assert.deepEqual(await listed(), [home.host, "Work"]);

  // A link cannot add a server, or rename one, by itself.
  await page.goto("about:blank");
  await page.goto(at(`/#server=https://planted.example+Work&server=${work.origin}+Renamed`));
  await dialog.getByText("https://planted.example").waitFor();
  await button(dialog, "Do not add").click();
  assert.deepEqual(await listed(), [home.host, "Work"]);

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Remove Work").click();
  await page.goBack();
  assert.deepEqual(await listed(), [home.host]);
});
