import assert from "node:assert/strict";
import { DESK, ask, button, drive, land, send } from "./drive.mjs";

const CHUNKS = 150;

await drive(DESK, async (page) => {
  const replies = page.getByRole("log").locator("[data-reply]");
  const preview = page.frameLocator('iframe[title="Preview"]');

  await page.getByLabel("Agent", { exact: true }).selectOption("claude");
  await send(page, "Say hello\nSAY: Hello from the model");
  await replies.getByText("Hello from the model").waitFor();

  // React keeps this count through a hot update, and loses it on a reload.
  await preview.getByRole("heading", { name: "Before" }).waitFor();
  await button(preview, "Count 0").click();
  await page.evaluate(() => (window.neverReloaded = true));

  await send(page, `RUN: sed -i s/Before/After/ src/App.jsx\nSTREAM: ${CHUNKS} 40`);
  await preview.getByRole("heading", { name: "After" }).waitFor();
  assert.equal(await preview.getByRole("button").innerText(), "Count 1");

  await replies.getByText("0 1 2 3 4 5").waitFor();
  assert.doesNotMatch(await replies.last().innerText(), new RegExp(`${CHUNKS - 1}`), "the reply streams");
  await ask("crash the server");

  await replies.getByText(`${CHUNKS - 2} ${CHUNKS - 1}`).waitFor();
  await button(page, "Stop").waitFor({ state: "hidden" });
  const whole = Array.from({ length: CHUNKS }, (_, index) => index).join(" ");
  const shown = (await replies.allInnerTexts()).map((text) => text.trim());
  assert.deepEqual(shown, ["Hello from the model", whole]);
  assert.ok(await page.evaluate(() => window.neverReloaded));
  await preview.getByRole("heading", { name: "After" }).waitFor();

  await page.getByRole("tab", { name: "Changes" }).click();
  await page.getByText("<h1>After</h1>").last().waitFor();
  await land(page, "Change the heading");
  await page.getByRole("log").getByText("Landed on main").waitFor();
});
