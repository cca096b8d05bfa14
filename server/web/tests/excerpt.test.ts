import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { LogEvent, Page } from "../src/api/types.ts";
import { type Block, toBlocks } from "../src/transcript/blocks.ts";
import {
  advance,
  extend,
  firstSeq,
  fromPage,
  join,
  keepFirst,
  keepLast,
  lastSeq,
  openTranscript,
} from "../src/transcript/excerpt.ts";
import { fold } from "../src/transcript/fold/fold.ts";
import { EMPTY, type Folded, type Row } from "../src/transcript/model.ts";
import { type Event, logs, message, numbered, started } from "./events.ts";
import { check, cutUp } from "./property.ts";

const SUBJECTS: Partial<Record<Event["type"], string>> = {
  turn_started: "turn",
  turn_ended: "turn",
  stop_requested: "stop",
  plan: "plan",
  context_used: "context",
  paused: "pause",
  resumed: "pause",
  command: "command",
};

/** As the server makes it: `events` are part of `log`. */
function pageOf(log: LogEvent[], events: LogEvent[], { isLatest = false } = {}): Page {
  const { queue, cards, proposedPlan } = fold(EMPTY, log);
  const bySubject = new Map(
    log.map((event) => [event.type === "server" ? `server ${event.name}` : SUBJECTS[event.type], event.seq]),
  );
  bySubject.delete(undefined);
  const inForce = isLatest
    ? [...bySubject.values(), ...[...cards, ...queue, ...(proposedPlan ? [proposedPlan] : [])].map(({ seq }) => seq)]
    : [];
  const named = log.flatMap((event) =>
    (event.type === "turn_started" || event.type === "steered") &&
    (inForce.includes(event.seq) || events.includes(event))
      ? [event.message]
      : [],
  );
  const isNeeded = (event: LogEvent) =>
    inForce.includes(event.seq) || (event.type === "user_message" && named.includes(event.id));
  const context = log.filter((event) => event.seq < (events[0]?.seq ?? 0) && isNeeded(event));
  return { events, context, queue: queue.map(({ id }) => id), last_seq: log.length };
}

const someLogs = logs.filter((log) => log.length > 0);
const pagesOf = (log: LogEvent[], cuts: number[]) =>
  cutUp(log, cuts)
    .filter((events) => events.length > 0)
    .map((events) => fromPage(pageOf(log, events)));

test("pages, joined from either end, have the rows of the whole log", () => {
  check(
    fc.property(someLogs, fc.array(fc.nat()), (log, cuts) => {
      const [pages, { rows }] = [pagesOf(log, cuts), fold(EMPTY, log)];
      assert.deepEqual(pages.reduce(join).folded.rows, rows);
      assert.deepEqual(pages.reduceRight((later, earlier) => join(earlier, later)).folded.rows, rows);
    }),
  );
});

test("a page has the message of each turn that starts in it, and no row for its context", () => {
  check(
    fc.property(someLogs, fc.nat(), fc.boolean(), (log, cut, isLatest) => {
      const events = log.slice(cut % log.length);
      const { rows } = fromPage(pageOf(log, events, { isLatest })).folded;
      assert.deepEqual(
        rows.flatMap((row) => (row.kind === "message" && row.sent ? [row.message.id] : [])),
        events.flatMap((event) => (event.type === "turn_started" || event.type === "steered" ? [event.message] : [])),
      );
      assert.ok(rows.every((row) => row.kind === "message" || row.seq > cut % log.length));
    }),
  );
});

test("the latest page, and the events that follow it, leave things as the whole log does", () => {
  const standing = ({ seq, turn, queue, cards, servers, plan, context }: Folded) => ({
    seq,
    turn,
    queue,
    cards,
    servers,
    context,
    plan: turn && plan,
  });
  check(
    fc.property(someLogs, fc.nat(), fc.nat(), fc.nat(), (log, ...cuts) => {
      const [start, opened, now] = cuts.map((cut) => cut % log.length).sort((a, b) => a - b) as [
        number,
        number,
        number,
      ];
      const soFar = log.slice(0, opened + 1);
      // A page's context does not tell of every change of mode, or of a pause that a resume has followed.
      const untold = soFar.findIndex(({ type }) => type === "mode_changed" || type === "paused");
      const transcript = openTranscript(
        pageOf(soFar, soFar.slice(untold < 0 ? start : Math.min(start, untold)), { isLatest: true }),
      );
      assert.deepEqual(
        standing(advance(transcript, log.slice(opened + 1, now + 1))),
        standing(fold(EMPTY, log.slice(0, now + 1))),
      );
    }),
  );
});

test("what is cut from an excerpt comes back when it is loaded again", () => {
  const sizes = fc.record({ rows: fc.integer({ min: 1, max: 20 }), events: fc.integer({ min: 1, max: 60 }) });
  check(
    fc.property(someLogs, sizes, (log, size) => {
      const whole = fromPage(pageOf(log, log));
      const [start, end] = [keepFirst(whole, size), keepLast(whole, size)];
      assert.deepEqual(extend(start, log).folded.rows, whole.folded.rows);
      assert.deepEqual(
        join(fromPage(pageOf(log, log.slice(0, firstSeq(end) - 1))), end).folded.rows,
        whole.folded.rows,
      );
      assert.deepEqual([firstSeq(start), lastSeq(end)], [1, log.length]);
    }),
  );
});

test("a chat that is followed for long holds a bounded part of its log", () => {
  const steps = Array.from({ length: 20_000 }, (_, index): Event =>
    index % 2 ? { type: "tool_call", id: `${index}`, title: "ls" } : { type: "agent_text", text: `${index}` },
  );
  const log = numbered([message("1"), started("1"), ...steps]);
  const { rows, latest } = advance(openTranscript(pageOf(log.slice(0, 2), log.slice(0, 2))), log.slice(2));
  assert.ok(rows.length + latest.folded.rows.length <= 140 && latest.events.length <= 140);
  assert.equal(latest.folded.rows.at(-1)?.seq, log.length);
});

test("a subagent's many steps do not push its call out of the latest rows", () => {
  const call = (id: string, parent?: string): Event => ({ type: "tool_call", id, title: id, parent });
  const steps = Array.from({ length: 500 }, (_, index) => call(`${index}`, "task"));
  const log = numbered([message("1"), started("1"), call("task"), ...steps]);
  const { latest } = advance(openTranscript(pageOf(log.slice(0, 2), log.slice(0, 2))), log.slice(2));
  assert.deepEqual(
    toBlocks(latest.folded.rows).map(({ kind }) => kind),
    ["message", "subagent"],
  );
});

function rowsIn(block: Block): Row[] {
  if ("rows" in block) return block.rows;
  return block.kind === "subagent" ? [...(block.call ? [block.call] : []), ...block.blocks.flatMap(rowsIn)] : [block];
}

test("grouping and nesting show each row once", () => {
  const bySeq = (rows: Row[]) => rows.toSorted((a, b) => a.seq - b.seq);
  check(
    fc.property(someLogs, fc.nat(), (log, cut) => {
      const { rows } = fromPage(pageOf(log, log.slice(cut % log.length))).folded;
      assert.deepEqual(bySeq(toBlocks(rows).flatMap(rowsIn)), bySeq(rows));
    }),
  );
});
