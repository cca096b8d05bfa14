// How much compressed script the app fetches before its list of chats is usable. The target is at most 150 KB.
import { gzipSync } from "node:zlib";
import { DESK, PHONE, ask, drive } from "../../tests/browser/drive.mjs";
import { arrangeChat, entry } from "../../tests/browser/shell.mjs";
import { addNotes } from "../../tests/browser/talk.mjs";

await drive(DESK, async (_, { anotherDevice }) => {
  await addNotes();
  await arrangeChat("Listed", "SAY: Done");
  for (const [name, size] of Object.entries({ desk: DESK, phone: PHONE })) {
    const page = await anotherDevice({ ...size, serviceWorkers: "block" });
    const urls = new Set();
    page.on("request", (request) => request.resourceType() === "script" && urls.add(request.url()));
    await page.reload();
    await entry(page, "Listed").waitFor();
    // At a desk the new-chat form loads beside the list. Counting it all keeps the figure from depending on a race.
    await page.waitForLoadState("networkidle");
    const scripts = await page.evaluate(
      (all) => Promise.all(all.map(async (url) => (await fetch(url)).text())),
      [...urls],
    );
    const bytes = scripts.reduce((sum, body) => sum + gzipSync(body).length, 0);
    await ask(
      `${name}: ${(bytes / 1000).toFixed(1)} KB of gzipped script, in ${scripts.length} files, for the first screen`,
    );
  }
});
