import assert from "node:assert/strict";
import { DESK, ask, button, drive, openPreview } from "./drive.mjs";
import { pick } from "./preview.mjs";

await drive(DESK, async (page) => {
  const { ids, byPort } = JSON.parse(await ask("chats"));
  if (!byPort) await button(page, "Use these settings").click();
  const preview = await openPreview(page, ids[0]);
  await preview.getByText("Hydrated").waitFor();
  await preview.getByRole("textbox").fill("Ada");
  await button(preview, "Greet").click();
  await preview.getByText("Hello, Ada").waitFor();

  await preview.evaluate(() => (window.neverReloaded = true));
  await ask("sed -i s/Before/After/ app/page.jsx");
  await preview.getByRole("heading", { name: "After" }).waitFor();
  assert.ok(await preview.evaluate(() => window.neverReloaded));

  await pick(preview.page(), button(preview, "Greet"), { modifiers: ["Alt"] });
  await preview.page().waitForURL(/files\?path=app%2Fpage.jsx&line=13/);
});
