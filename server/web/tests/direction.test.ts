import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { Mode } from "../src/api/types.ts";
import { fold } from "../src/transcript/fold/fold.ts";
import { EMPTY, isWorking, steering } from "../src/transcript/model.ts";
import { toggleTick } from "../src/transcript/ticks.ts";
import { undoneBlocks } from "../src/transcript/undone.ts";
import { by, checkpoint, ended, type Event, message, numbered, started } from "./events.ts";
import { check } from "./property.ts";

const after = (...events: Event[]) => fold(EMPTY, numbered(events));
const inTurn = (...events: Event[]) => after(message("1"), started("1"), ...events);
const card: Event = { type: "question_asked", id: "q", text: "Which?", fields: [] };
const stop: Event = { type: "stop_requested", by };
const rewound = (turn: number): Event => ({ type: "rewound", turn, by, checkpoint, previous: checkpoint });

test("a change of mode ends cards and tools, unless the agent is not started again", () => {
  function survives(first: Mode, ...later: Mode[]) {
    const changes = later.map((mode): Event => ({ type: "mode_changed", mode, by }));
    const call: Event = { type: "tool_call", id: "t", title: "ls" };
    const { cards, rows } = after({ ...message("1"), mode: first } as Event, started("1"), call, card, ...changes);
    assert.equal(
      rows.some((row) => row.kind === "tool" && row.state === "running"),
      cards.length > 0,
    );
    return cards.length > 0;
  }
  assert.ok(survives("ask", "auto") && survives("ask", "auto", "ask") && survives("plan", "plan"));
  assert.ok(!survives("auto", "ask") && !survives("plan", "auto") && !survives("ask", "plan"));
});

test("a steering message splits the reply where it is taken, and is an ordinary one once the turn has ended", () => {
  const steer = { ...message("2"), steer: true } as Event;
  const says: Event = { type: "agent_text", text: "a" };
  assert.equal(steering(inTurn(steer)).length, 1);
  assert.deepEqual(
    inTurn(says, steer, says, { type: "steered", message: "2" }, says).rows.map((row) =>
      "text" in row ? row.text : row.kind,
    ),
    ["message", "aa", "message", "a"],
  );
  const later = inTurn(message("3"), steer, ended, started("3"));
  assert.deepEqual([steering(later).length, later.queue.length], [0, 1]);
});

test("a plan waits until a message, a stop or a rewind, and not at all behind a queue", () => {
  const plan: Event = { type: "plan_proposed", text: "Do it", is_reply: false };
  assert.equal(inTurn(plan, ended).proposedPlan?.text, "Do it");
  for (const event of [message("2"), stop, rewound(1)])
    assert.equal(inTurn(plan, ended, event).proposedPlan, undefined);
  assert.equal(inTurn(message("2"), plan, ended).proposedPlan, undefined);
});

test("a pause closes cards and holds the queue, and a message ends it unless it waits for a chat", () => {
  const paused = (reason: "sign_in" | "waiting"): Event => ({ type: "paused", reason, text: "" });
  const stopping = inTurn(card, message("2"), paused("sign_in"));
  assert.deepEqual([stopping.turn, stopping.cards.length, stopping.queue.length], ["stopping", 0, 1]);
  assert.equal(isWorking(inTurn(message("2"), paused("sign_in"), ended)), false);
  assert.equal(isWorking(inTurn(paused("sign_in"), ended, message("2"))), true);
  assert.equal(isWorking(after(paused("waiting"), message("1"))), false);
});

test("rewinds take back the turns that the present does not come from", () => {
  const turn = (turn: number): Event => ({ type: "turn_ended", turn, outcome: "done" });
  function undone(...events: Event[]) {
    const { rows } = after(turn(1), turn(2), turn(3), ...events);
    return rows.flatMap((row) => (row.kind === "turn" && undoneBlocks(rows).has(row.seq) ? [row.turn] : []));
  }
  assert.deepEqual(undone(rewound(1), turn(4)), [2, 3]);
  assert.deepEqual(undone(rewound(1), turn(4), rewound(3)), [4]);
  assert.deepEqual(undone(rewound(1), turn(4), turn(5), rewound(4)), [2, 3, 5]);
  assert.deepEqual(undone(rewound(2), rewound(1), { type: "rewind_undone", rewind: 5, by, checkpoint }), [3]);
});

test("a tick always changes, and never leaves a chat without the one that it comes after", () => {
  check(
    fc.property(
      fc.array(fc.option(fc.nat()), { minLength: 1, maxLength: 10 }),
      fc.array(fc.nat()),
      (afters, presses) => {
        const chats = afters.map((n, place) => ({
          title: "",
          prompt: "",
          after_proposed: n === null || place === 0 ? null : n % place,
        }));
        let ticked = [...chats.keys()];
        for (const place of presses.map((press) => press % chats.length)) {
          const was = ticked.includes(place);
          ticked = toggleTick(chats, ticked, place);
          assert.equal(ticked.includes(place), !was);
          assert.ok(ticked.every((each) => ticked.includes(chats[each]?.after_proposed ?? each)));
        }
      },
    ),
  );
});
