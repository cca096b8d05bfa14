import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { fold } from "../src/transcript/fold/fold.ts";
import { EMPTY, type Folded, isWorking, type Row, type RowOf } from "../src/transcript/model.ts";
import { by, checkpoint, ended, type Event, logs, message, numbered, started } from "./events.ts";
import { check, cutUp } from "./property.ts";

const after = (...events: Event[]) => fold(EMPTY, numbered(events));
const inTurn = (...events: Event[]) => after(message("1"), started("1"), ...events);
const rowsOf = <Kind extends Row["kind"]>(t: Folded, kind: Kind) =>
  t.rows.filter((row): row is RowOf<Kind> => row.kind === kind);
const replies = (t: Folded) => rowsOf(t, "reply").map((row) => row.text);
const says = (text: string, id?: string): Event => ({ type: "agent_text", text, message: id });

test("batching and redelivery change nothing, and earlier transcripts are left alone", () => {
  check(
    fc.property(logs, fc.array(fc.nat()), fc.nat(5), (log, cuts, overlap) => {
      let transcript = EMPTY;
      for (const batch of cutUp(log, cuts)) {
        const [previous, copy] = [transcript, structuredClone(transcript)];
        transcript = fold(previous, [...log.slice(Math.max(0, previous.seq - overlap), previous.seq), ...batch]);
        assert.deepEqual(structuredClone(previous), copy);
      }
      assert.deepEqual(transcript, fold(EMPTY, log));
    }),
  );
});

test("all text that was not superseded shows once, in order", () => {
  check(
    fc.property(logs, fc.constantFrom(undefined, "a"), (log, parent) => {
      const expected = log.flatMap((event, index) => {
        if (event.type !== "agent_text" || (event.parent ?? undefined) !== parent) return [];
        const fate = log
          .slice(index)
          .find(
            (later) => later.type === "turn_ended" || (later.type === "superseded" && later.message === event.message),
          );
        return fate?.type === "superseded" ? [] : [event.text];
      });
      const own = rowsOf(fold(EMPTY, log), "reply").filter((row) => row.parent === parent);
      assert.equal(own.map((row) => row.text).join(""), expected.join(""));
    }),
  );
});

test("each message shows once, as sent only if a turn took it, and rows have distinct keys", () => {
  check(
    fc.property(logs, (log) => {
      const transcript = fold(EMPTY, log);
      const messages = rowsOf(transcript, "message");
      const gone = log.map((event) =>
        event.type === "message_withdrawn" ? event.id : "replaces" in event && event.replaces,
      );
      assert.deepEqual(
        [...messages.map((row) => row.message), ...transcript.queue].map(({ id }) => id).sort(),
        log.flatMap((event) => (event.type === "user_message" && !gone.includes(event.id) ? [event.id] : [])).sort(),
      );
      assert.deepEqual(
        messages.filter((row) => row.sent).map((row) => row.message.id),
        log.flatMap((event) => (event.type === "turn_started" || event.type === "steered" ? [event.message] : [])),
      );
      assert.equal(new Set(transcript.rows.map((row) => row.seq)).size, transcript.rows.length);
    }),
  );
});

test("no tool runs and no card is open once turns have ended", () => {
  check(
    fc.property(logs, (log) => {
      const transcript = fold(EMPTY, log);
      assert.deepEqual(
        rowsOf(transcript, "tool").filter((row) => row.state === "running"),
        [],
      );
      assert.deepEqual(transcript.cards, []);
    }),
  );
});

test("a notice does not split a reply, but a tool call does", () => {
  const transcript = inTurn(
    says("**a"),
    { type: "notice", text: "Slow" },
    says("b**"),
    { type: "tool_call", id: "t", title: "ls" },
    says("c"),
  );
  assert.deepEqual(replies(transcript), ["**ab**", "c"]);
});

test("a tool update keeps the fields it lacks, and its id means nothing in the next turn", () => {
  const transcript = inTurn(
    { type: "tool_call", id: "t", title: "ls" },
    { type: "tool_call", id: "t", status: "completed", output: "a.txt" },
    ended,
    message("2"),
    started("2"),
    { type: "tool_call", id: "t", title: "pwd" },
  );
  assert.deepEqual(
    rowsOf(transcript, "tool").map((row) => [row.title, row.state, row.output]),
    [
      ["ls", "done", "a.txt"],
      ["pwd", "running", ""],
    ],
  );
});

const DROPS: Event[] = [
  { type: "stop_requested", by },
  { type: "archive_requested", by },
  { type: "forked", from: "other", turn: 1, mode: "auto", checkpoint },
  { type: "worker", state: "failed", reason: "No engine." },
];
for (const drop of DROPS) {
  test(`${drop.type} leaves waiting messages unsent`, () => {
    const transcript = after(message("1"), message("2"), drop);
    assert.deepEqual(
      rowsOf(transcript, "message").map((row) => row.sent),
      [false, false],
    );
    assert.equal(isWorking(transcript), false);
  });
}

const landingStarted: Event = {
  type: "landing_started",
  by,
  message: "Fix",
  recap: "",
  checkpoint,
  when_ready: false,
  warnings: [],
};
const pull = { number: 1, url: "", title: "Fix", state: "open", threads: 0, auto_merge: false } as const;
const failed = { type: "landing_failed", reason: "No.", conflicts: [] as string[] } as const;

test("each end of a landing ends its commands, and says whether a sync follows", () => {
  const endings: [Event, string, boolean][] = [
    [{ type: "landed", commit: "c2", trunk: "main", pushed: false, partly: false }, "landed", true],
    [{ ...failed, obstacle: "check", onto: "c2" }, "landing_failed", true],
    [{ ...failed, obstacle: "withdrawn" }, "milestone", false],
    [{ type: "pull_updated", pull }, "pull_updated", false],
  ];
  for (const [ending, kind, syncs] of endings) {
    const t = after(landingStarted, { type: "command", command: "npm test", state: "running" }, ending, {
      type: "command",
      command: "npm test",
      state: "stopped",
    });
    assert.deepEqual(
      [t.landing, rowsOf(t, "command")[0]?.state, t.rows.at(-1)?.kind, Boolean(t.sync)],
      [undefined, "interrupted", kind, syncs],
    );
  }
});

test("the step of an earlier landing, in a page's context, is not the next one's", () => {
  const step: Event = { type: "landing_progress", step: "checking", ahead: 2 };
  assert.equal(after(step).landing, undefined);
  assert.deepEqual(after(step, landingStarted).landing, { step: "waiting", ahead: 0, isWithdrawn: false });
  assert.deepEqual(after(landingStarted, step).landing, { step: "checking", ahead: 2, isWithdrawn: false });
});

test("a check has one row for each run, and a run of news from the forge has one", () => {
  const run = (state: "running" | "stopped" | "failed"): Event => ({ type: "check", command: "t", tree: "t1", state });
  const news = (threads: number): Event => ({ type: "pull_changed", pull: { ...pull, threads } });
  const t = after(run("running"), run("stopped"), run("running"), news(1), run("failed"), news(2));
  assert.deepEqual(
    rowsOf(t, "check").map((row) => row.state),
    ["interrupted", "failed"],
  );
  assert.deepEqual(
    rowsOf(t, "pull_changed").map((row) => row.pull.threads),
    [2],
  );
});

test("a lost worker takes its servers and setup with it, but not a landing's check", () => {
  const transcript = after(
    { type: "server", name: "web", state: "ready" },
    { type: "command", command: "npm ci", state: "running" },
    landingStarted,
    { type: "command", command: "npm ci", state: "running" },
    { type: "worker", state: "lost" },
  );
  assert.equal(transcript.servers.size, 0);
  assert.deepEqual(
    rowsOf(transcript, "command").map((row) => row.state),
    ["interrupted", "running"],
  );
});

test("a waiting message keeps its place when edited, and can be moved and withdrawn", () => {
  const order = (...events: Event[]) =>
    inTurn(message("a"), message("b"), message("c"), ...events).queue.map(({ id }) => id);
  assert.deepEqual(order({ ...message("d"), replaces: "b" } as Event), ["a", "d", "c"]);
  assert.deepEqual(order({ type: "message_moved", id: "c", before: "a" }), ["c", "a", "b"]);
  assert.deepEqual(order({ type: "message_moved", id: "a", before: "c" }), ["b", "a", "c"]);
  assert.deepEqual(order({ type: "message_moved", id: "a" }), ["b", "c", "a"]);
  assert.deepEqual(order({ type: "message_withdrawn", id: "b" }), ["a", "c"]);
});

test("a person's command waits for a container, and ends if that is lost", () => {
  const events: Event[] = [
    { type: "shell_requested", command: "ls", by },
    { type: "worker", state: "starting" },
    { type: "worker", state: "ready" },
  ];
  const standing = (t: Folded) => [isWorking(t), rowsOf(t, "shell")[0]?.state];
  assert.deepEqual(standing(after(...events)), [true, "running"]);
  assert.deepEqual(standing(after(...events, { type: "worker", state: "lost" })), [false, "interrupted"]);
});

test("an unknown event only ends progress", () => {
  const transcript = after({ type: "progress", text: "Building" }, { type: "from_the_future" } as unknown as Event);
  assert.deepEqual(transcript, { ...EMPTY, seq: 2 });
});

test("streaming replaces only the row that grows", () => {
  const before = inTurn(says("a"));
  const next = fold(before, [{ ...says("b"), seq: before.seq + 1, at: 0 }]);
  assert.deepEqual(
    next.rows.map((row, index) => row === before.rows[index]),
    [true, false],
  );
});
