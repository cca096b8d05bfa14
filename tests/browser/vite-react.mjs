import assert from "node:assert/strict";
import { DESK, ask, button, drive, openPreview } from "./drive.mjs";

await drive(DESK, async (page) => {
  const { ids, byPort } = JSON.parse(await ask("chats"));
  if (!byPort) await button(page, "Use these settings").click();
  await button(page, "Commit as toyon.json").waitFor();
  const preview = await openPreview(page, ids[0]);
  await button(preview, "Count 0").click();
  assert.equal(new URL(preview.url()).hostname, byPort ? "box.toyon.test" : `${ids[0]}.box.toyon.test`);

  await ask("sed -i s/Before/After/ src/App.jsx");
  await preview.getByRole("heading", { name: "After" }).waitFor();
  assert.equal(await preview.getByRole("button").innerText(), "Count 1");

  const range = await preview.evaluate(async () => {
    const response = await fetch("/digits.txt", { headers: { range: "bytes=2-4" } });
    return [response.status, await response.text()];
  });
  assert.deepEqual(range, [206, "234"]);
  const other = await openPreview(page, ids[1]);
  await other.getByRole("heading", { name: "Before" }).waitFor();

  // A script tag needs no CORS, and the browser sends the other preview's cookie with it.
  const load = (src) =>
    new Promise((resolve) => {
      const handlers = { onload: () => resolve("loaded"), onerror: () => resolve("refused") };
      document.head.append(Object.assign(document.createElement("script"), { src, ...handlers }));
    });
  assert.equal(await preview.evaluate(load, new URL("/src/App.jsx", preview.url()).href), "loaded");
  assert.equal(await preview.evaluate(load, new URL("/src/App.jsx", other.url()).href), "refused");
});
