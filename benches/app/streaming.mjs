// The longest task on the page's main thread while Markdown, code and tool calls stream into an open chat.
import { api, startChat, untilState } from "../../tests/browser/arrange.mjs";
import { SIZE, ask, drive } from "../../tests/browser/drive.mjs";
import { addNotes, openChat, replies } from "../../tests/browser/talk.mjs";

const SECONDS = 20;
/** Half are a subagent's, which are folded away, so this leaves over 500 a second that are drawn. */
const UPDATES_A_SECOND = 1100;

function countEvents() {
  window.arrivals = [];
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
      super(url, protocols);
      if (!String(url).includes("/events")) return;
      this.addEventListener("message", ({ data }) =>
        window.arrivals.push([performance.now(), data.match(/^id: /gm)?.length ?? 0]),
      );
    }
  };
}

/** In milliseconds. From a trace, because the page itself is told only of tasks over 50 ms. */
function tasksIn({ traceEvents }) {
  const { pid, tid } = traceEvents.find(({ name }) => name === "streaming");
  const tasks = traceEvents.filter(
    (event) => event.name === "RunTask" && event.pid === pid && event.tid === tid && event.dur,
  );
  return tasks.map(({ dur, tdur = 0 }) => ({ elapsed: dur / 1000, cpu: tdur / 1000 }));
}

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "SAY: Ready.");
  await untilState(chat, "idle");
  await page.addInitScript(countEvents);
  await openChat(page, chat);

  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "blink.user_timing"] });
  await page.evaluate(() => performance.mark("streaming"));
  await api("POST", `/chats/${chat}/messages`, {
    text: `WORK: ${SECONDS} ${UPDATES_A_SECOND}\nRUN: true\nSAY: All done.`,
  });
  // Through the API, since waiting on the page would give it work of its own.
  await untilState(chat, "idle");
  const tasks = tasksIn(JSON.parse(await browser.stopTracing()));
  await replies(page).getByText("All done.").waitFor();

  const arrivals = await page.evaluate(() => window.arrivals.filter(([, count]) => count > 0));
  const events = arrivals.reduce((sum, [, count]) => sum + count, 0);
  const seconds = (arrivals.at(-1)[0] - arrivals[0][0]) / 1000;
  const longest = (measure) => tasks.reduce((most, task) => Math.max(most, task[measure]), 0).toFixed(1);
  const overTarget = tasks.filter(({ elapsed }) => elapsed > 50).length;
  const busy = tasks.reduce((sum, { cpu }) => sum + cpu, 0) / (seconds * 10);
  await ask(
    `${events} events arrived in ${seconds.toFixed(1)} s: ${(events / seconds).toFixed(0)} a second (target: 500 or more)`,
  );
  await ask(
    `The longest task took ${longest("elapsed")} ms, and ${overTarget} of ${tasks.length} took over 50 ms (target: none)`,
  );
  await ask(
    `The most processor time in one task was ${longest("cpu")} ms, and the main thread was ${busy.toFixed(0)}% busy`,
  );
});
