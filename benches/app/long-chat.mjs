// The time from navigating to a chat to its latest reply being painted, for 100,000 events and for 100.
import { api, startChat, untilState } from "../../tests/browser/arrange.mjs";
import { SIZE, ask, at, drive } from "../../tests/browser/drive.mjs";
import { addNotes } from "../../tests/browser/talk.mjs";

const RUNS = 11;
const LAST_WORDS = "All done.";

function noteWhenShown(words) {
  window.shownAt = new Promise((resolve) => {
    function look() {
      const reply = [...document.querySelectorAll("[data-reply]")].at(-1);
      const isShown = reply?.textContent === words && reply.getBoundingClientRect().bottom < innerHeight;
      // A task that is queued from a frame runs once that is painted.
      if (isShown) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    }
    look();
  });
}

await drive(SIZE, async (page) => {
  await addNotes();
  const chats = [];
  for (const steps of [46, 50_000]) {
    const id = await startChat("notes", `TOOLS: ${steps}\nSAY: ${LAST_WORDS}`);
    await untilState(id, "idle");
    chats.push({ id, events: (await api("GET", `/chats/${id}`)).last_seq, times: [] });
  }

  await page.addInitScript(noteWhenShown, LAST_WORDS);
  // In turn, so that both meet the same noise. The first run fills the browser's caches.
  for (let run = 0; run <= RUNS; run++) {
    for (const { id, times } of chats) {
      await page.goto("about:blank");
      await page.goto(at(`/chats/${id}`), { waitUntil: "commit" });
      const time = await page.evaluate(() => window.shownAt);
      if (run > 0) times.push(time);
    }
  }

  const medians = chats.map(({ times }) => times.sort((a, b) => a - b)[(RUNS - 1) / 2]);
  for (const [index, { events }] of chats.entries()) {
    await ask(
      `A chat of ${events} events shows its latest reply in ${medians[index].toFixed(0)} ms (median of ${RUNS})`,
    );
  }
  await ask(
    `The long chat takes ${(medians[1] / medians[0]).toFixed(2)}x the time of the short one (target: under 3x)`,
  );
});
