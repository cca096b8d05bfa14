import assert from "node:assert/strict";
import { eventually } from "../arrange.mjs";
import { SIZE, ask, at, button, checkAccessibility, drive } from "../drive.mjs";
import { arrangeChat, entry, heading, hint, setHidden, untilServiceWorker } from "../shell.mjs";
import { addNotes, replies } from "../talk.mjs";

/** All that the browser keeps of what the API has said. */
const kept = (page) =>
  page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("toyon-offline"));
    return result(database.transaction("answers").objectStore("answers").getAll());
  });

await drive(SIZE, async (page) => {
  await untilServiceWorker(page);
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  assert.deepEqual(errors, []);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
  const { display, icons } = JSON.parse(data);
  assert.equal(display, "standalone");
  assert.ok(icons.some(({ purpose }) => purpose === "maskable"));
  const apple = { src: await page.locator("link[rel=apple-touch-icon]").getAttribute("href"), sizes: "180x180" };
  for (const { src, sizes } of [...icons, apple]) {
    const measure = async (path) =>
      createImageBitmap(await (await fetch(path)).blob()).then(({ width, height }) => `${width}x${height}`);
    assert.equal(await page.evaluate(measure, src), sizes);
  }

  // This browser never opens the chat while it can reach the server.
  await addNotes();
  const chat = await arrangeChat("For the train", "SAY: Kept for later");
  await entry(page, /For the train.*Unread/).waitFor();
  await eventually(async () => JSON.stringify(await kept(page)).includes('"turn_ended"'));

  await ask("kill the server");
  await page.reload();
  await hint(page).getByText("Reconnecting").waitFor();
  await page.context().setOffline(true);
  await hint(page).getByText("Offline").waitFor();
  await entry(page, "For the train").click();
  await replies(page).getByText("Kept for later").waitFor();
  await checkAccessibility(page);

  // The editor is not kept until it has been used, as a chunk is not after an upgrade.
  await page.context().setOffline(false);
  await page.goto(at(`/chats/${chat}/files`));
  await page.getByText("This part of Toyon could not be loaded").waitFor();
  await ask("start the server");
  await hint(page).waitFor({ state: "hidden" });
  await button(page, "Reload Toyon").click();
  await page.getByText("README.md").waitFor();

  // After an upgrade, the server's page names another script than the one that is running.
  await page.route(at("/"), (route) => route.fulfill({ body: '<script src="/assets/newer.js"></script>' }), {
    times: 1,
  });
  await setHidden(page, true);
  await setHidden(page, false);
  await page.getByText("Toyon has been updated.").waitFor();

  await page.goto(at("/settings"));
  await button(page, "Sign out").click();
  await heading(page, "Sign in to Toyon").waitFor();
  await eventually(async () => (await kept(page)).length === 0);
});
