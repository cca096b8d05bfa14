// The main job on a phone. compose.test.mjs checks Caddy's certificates, which Chromium has no reason to trust.
import assert from "node:assert/strict";
import { PHONE, button, drive, land, send } from "../browser/drive.mjs";

await drive({ ...PHONE, ignoreHTTPSErrors: true }, async (page) => {
  const tab = (name) => page.getByRole("tab", { name }).click();
  const preview = page.frameLocator('iframe[title="Preview"]');

  await page.getByLabel("Agent", { exact: true }).selectOption("scripted");
  await send(page, "SAY: Hello from the agent");
  await page.getByRole("log").locator("[data-reply]").getByText("Hello from the agent").waitFor();

  // React keeps this count through a hot update, and loses it on a reload.
  await tab("Preview");
  await button(preview, "Count 0").click();
  await tab("Chat");
  await send(page, "RUN: sed -i s/Before/After/ src/App.jsx");
  await tab("Preview");
  await preview.getByRole("heading", { name: "After" }).waitFor();
  assert.equal(await preview.getByRole("button").innerText(), "Count 1");

  await land(page, "Change the heading");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await tab("Chat");
  await page.getByRole("log").getByText("Landed on main").waitFor();
});
