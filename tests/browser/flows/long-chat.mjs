import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { DESK, PHONE, SIZE, button, checkAccessibility, drive } from "../drive.mjs";
import { addNotes, log, openChat, replies, rowInView, scrollBy, topOf } from "../talk.mjs";

const MOST_ROWS = 700;

const stepsShown = async (page) =>
  (await replies(page).allTextContents()).flatMap((text) => /\d+/.exec(text) ?? []).map(Number);
const rowCount = (page) => log(page).locator(".row").count();

await drive(SIZE, async (page, { anotherDevice }) => {
  await addNotes();
  const chat = await startChat("notes", "TOOLS: 50000\nSAY: All done.");
  const devices = [page, await anotherDevice(DESK), await anotherDevice(PHONE)];
  await untilState(chat, "idle");
  assert.ok((await api("GET", `/chats/${chat}`)).last_seq > 100_000);

  const busy = await startChat("notes", "STREAM: 1000000 5");
  await eventually(async () => (await api("GET", `/chats/${busy}`)).last_seq > 20);
  await Promise.all(devices.map((device) => openChat(device, chat)));
  for (const device of devices) {
    await replies(device).getByText("All done.").waitFor();
    assert.ok((await rowCount(device)) < MOST_ROWS);
    // The message that began it all is far above.
    assert.equal(await log(device).getByText("TOOLS: 50000").count(), 0);
  }
  await api("POST", `/chats/${busy}/stop`);
  for (const device of devices.slice(1)) await device.close();

  /** Scrolls to an edge, and checks that what loads there moves nothing and leaves no gap. */
  async function loadMore(direction) {
    const { promise: measured, resolve } = Promise.withResolvers();
    await page.route("**/page?*", (route) => measured.then(() => route.continue()), { times: 1 });
    const edge = async () => (await stepsShown(page)).at(direction < 0 ? 0 : -1);
    const before = await edge();
    await scrollBy(page, direction * 1e6);
    const row = await rowInView(page);
    const top = await topOf(row);
    resolve();
    await eventually(async () => (await edge()) !== before);
    const moved = (await topOf(row)) - top;
    assert.ok(Math.abs(moved) <= 1, `the view moved by ${moved}`);
    const steps = await stepsShown(page);
    assert.deepEqual(
      steps,
      steps.map((_, index) => steps[0] + index),
    );
    assert.ok((await rowCount(page)) < MOST_ROWS);
  }
  for (let times = 0; times < 7; times++) await loadMore(-1);

  // As from a search hit, 90,000 events back.
  const { events } = await api("GET", `/chats/${chat}/page?after=10000`);
  const hit = events.find(({ type }) => type === "agent_text");
  await openChat(page, chat, `?at=${hit.seq}`);
  const marked = log(page).locator("[aria-current]:focus").filter({ hasText: hit.text });
  const top = await topOf(marked);
  assert.ok(top > 100 && top < SIZE.viewport.height - 200, `it is in view, at ${top}`);
  for (let times = 0; times < 3; times++) await loadMore(1);
  await button(page, "Jump to the latest").click();
  await replies(page).getByText("All done.").waitFor();
  assert.equal(new URL(page.url()).search, "");

  await page.route("**/page?*", (route) => route.abort(), { times: 1 });
  await scrollBy(page, -1e6);
  await log(page).getByRole("alert").waitFor();
  await checkAccessibility(page);
  await button(page, "Show earlier").click();
  await log(page).getByRole("alert").waitFor({ state: "detached" });
});
