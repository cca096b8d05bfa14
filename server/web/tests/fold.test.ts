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

test("a failed landing carries its check's log, and its offer lapses with the next message", () => {
  const events: Event[] = [
    { type: "landing_started", by, message: "Fix", checkpoint },
    { type: "command", command: "npm test", state: "running" },
    { type: "command", command: "npm test", state: "failed", log: "1 failed" },
    { type: "landing_failed", reason: "The check failed.", conflicts: [] },
  ];
  const transcript = after(...events);
  const [row] = rowsOf(transcript, "landing_failed");
  assert.deepEqual(row?.check, { command: "npm test", log: "1 failed" });
  assert.equal(transcript.offer, row?.seq);
  assert.equal(after(...events, message("1")).offer, undefined);
});

test("a lost worker takes its servers and setup with it, but not a landing's check", () => {
  const transcript = after(
    { type: "server", name: "web", state: "ready" },
    { type: "command", command: "npm ci", state: "running" },
    { type: "landing_started", by, message: "Fix", checkpoint },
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
