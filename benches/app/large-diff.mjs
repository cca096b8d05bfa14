// How a diff of 5,000 files, and one of a 20,000-line file, open and scroll, inline and split.
import { addProject, startChat, untilState } from "../../tests/browser/arrange.mjs";
import { numberedLines } from "../../tests/browser/code.mjs";
import { DESK, ask, at, button, drive } from "../../tests/browser/drive.mjs";

const FILES = 5000;
const LONG_FILE_LINES = 20_000;
const FRAMES = 400;
/** A hard flick, of 7,200 pixels a second. */
const PIXELS_A_FRAME = 120;
/** So often the scroll leaps, as when the bar is dragged, so that it goes through the whole diff. */
const FRAMES_A_LEAP = 20;

const source = (lines, seed) =>
  numberedLines(
    lines,
    (n) => `export const value${n} = compute("item ${seed}", { step: ${n} }); // ${n % 10 ? "plain" : "edit"}`,
  );
const EDIT = "RUN: git ls-files | xargs sed -i '/edit$/s/compute/recompute/'";

/** Runs in the page, before the app. Chromium reports only tasks of over 50 ms. */
function watch() {
  window.tasks = [];
  new PerformanceObserver((list) => window.tasks.push(...list.getEntries())).observe({ type: "longtask" });
  new MutationObserver((_, observer) => {
    if (!document.querySelector(".diff-line")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.paintedAt = performance.now())));
  }).observe(document, { childList: true, subtree: true });
}

async function scroll([frames, step, framesALeap]) {
  const list = document.querySelector(".diff-list");
  const [start, times] = [performance.now(), []];
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 1; frame <= frames; frame++) {
    list.scrollTop = frame % framesALeap ? list.scrollTop + step : (list.scrollHeight * frame) / frames;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return { start, times: times.sort((a, b) => a - b) };
}

await drive(DESK, async (page) => {
  await page.addInitScript(watch);
  const ms = (time) => `${Math.round(time)} ms`;
  async function longestTask(from, to) {
    const durations = await page.evaluate(
      ([start, end]) =>
        window.tasks.filter(({ startTime }) => startTime >= start && startTime < end).map(({ duration }) => duration),
      [from, to],
    );
    return durations.length > 0 ? `${ms(Math.max(...durations))} (${durations.length} over 50 ms)` : "under 50 ms";
  }

  async function measure(name, files, reveal) {
    const project = `p${Object.keys(files).length}`;
    await addProject(project, { files });
    const chat = await startChat(project, EDIT);
    await untilState(chat, "idle");
    for (const layout of ["inline", "split"]) {
      await page.evaluate((value) => localStorage.setItem("toyon.diff-layout", JSON.stringify(value)), layout);
      await page.goto(at(`/chats/${chat}`));
      await page.getByRole("log").waitFor();
      await page.evaluate(() => addEventListener("click", () => (window.openedAt = performance.now()), true));
      await page.getByRole("tab", { name: "Changes" }).click();
      await reveal?.();
      await page.waitForFunction(() => window.paintedAt);
      const [openedAt, paintedAt] = await page.evaluate(() => [window.openedAt, window.paintedAt]);
      await page.waitForFunction(() => document.querySelector(".diff-line .tok-keyword"));
      const { start, times } = await page.evaluate(scroll, [FRAMES, PIXELS_A_FRAME, FRAMES_A_LEAP]);
      await ask(
        `${name}, ${layout}, opening: first paint ${ms(paintedAt - openedAt)}, longest task ${await longestTask(openedAt, start)}`,
      );
      const frames = `frames p95 ${ms(times[Math.floor(FRAMES * 0.95)])}, worst ${ms(times.at(-1))}`;
      await ask(`${name}, ${layout}, scrolling: ${frames}, longest task ${await longestTask(start, Infinity)}`);
    }
  }

  const many = Array.from({ length: FILES }, (_, index) => [
    `src/part${index % 50}/file${index}.js`,
    source(25, index),
  ]);
  await measure("5,000 files", Object.fromEntries(many));
  const long = source(LONG_FILE_LINES, 0).replaceAll("5 }); // plain", "5 }); // edit");
  await measure("20,000 lines", { "long.js": long }, () => button(page, "Show it").click());
});
