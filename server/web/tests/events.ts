import fc from "fast-check";
import type { components } from "../src/api/schema.d.ts";
import type { LogEvent } from "../src/api/types.ts";

export type Event = components["schemas"]["Event"];

export const by = { id: "u1", name: "Ada" };
export const checkpoint = { commit: "c1", tree: "t1", base: "c0", changes: { files: 1, added: 1, removed: 0 } };

export const numbered = (events: Event[]): LogEvent[] =>
  events.map((event, index) => ({ ...event, seq: index + 1, at: 0 }));
export const message = (id: string): Event => ({ type: "user_message", id, by, text: `text of ${id}`, mode: "auto" });
export const started = (id: string): Event => ({ type: "turn_started", turn: 1, message: id, from: "c0" });
export const ended: Event = { type: "turn_ended", turn: 1, outcome: "done" };

// Few ids, so that they collide.
const id = fc.constantFrom("a", "b", "c");
const parent = fc.option(id, { freq: 2 });
const event = <T extends object>(type: Event["type"], fields: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record({ type: fc.constant(type), ...fields }) as fc.Arbitrary<Event>;

const fromPerson = { by: fc.constant(by) };
/** Early ones, so that they often name an event of the right kind. */
const seq = fc.nat(12);

const direction = fc.oneof(
  fc.constant("steer" as const),
  event("mode_changed", { mode: fc.constantFrom("auto", "ask", "plan"), ...fromPerson }),
  event("plan_proposed", { text: id, is_reply: fc.boolean() }),
  event("chats_proposed", { chats: fc.constant([]) }),
  event("proposal_answered", { proposal: seq, started: fc.constant([]), ...fromPerson }),
  event("context_used", { used: fc.nat(), size: fc.nat() }),
  event("paused", { reason: fc.constantFrom("sign_in", "waiting"), text: id }),
  event("resumed", fromPerson),
  event("budget_set", { budget: fc.constant({}), ...fromPerson }),
  event("outbound_refused", { host: id, port: fc.constant(443), allow: fc.array(id, { maxLength: 2 }) }),
  event("outbound_allowed", { allow: fc.array(id, { maxLength: 2 }), ...fromPerson }),
  event("rewind_undone", { rewind: seq, checkpoint: fc.constant(checkpoint), ...fromPerson }),
  event("combined", { from: id, title: id, conflicts: fc.array(id, { maxLength: 1 }), ...fromPerson }),
);

const withinTurn = fc.oneof(
  { weight: 4, arbitrary: event("agent_text", { text: fc.string(), message: fc.option(id), parent }) },
  event("agent_thought", { text: fc.string(), message: fc.option(id) }),
  event("superseded", { message: id }),
  event("tool_call", {
    id,
    parent,
    title: fc.option(id),
    kind: fc.constantFrom(null, "read", "edit"),
    status: fc.constantFrom(null, "pending", "in_progress", "completed", "failed"),
  }),
  event("permission_requested", { id, title: id, tool_call: id, options: fc.constant([]) }),
  event("permission_answered", { id, option: id, by: fc.constant(by) }),
  event("question_asked", { id, text: id, fields: fc.constant([]) }),
  event("question_answered", { id, by: fc.constant(by) }),
  event("shell_ended", { command: id, output: id }),
  event("plan", { entries: fc.constant([]) }),
  event("command", { command: id, state: fc.constantFrom("running", "passed", "failed") }),
  event("server", { name: id, state: fc.constantFrom("starting", "ready", "failed") }),
  event("notice", { text: id }),
  event("progress", { text: id }),
  { weight: 2, arbitrary: fc.constant(message("unnamed")) },
  fc.constant<Event>({ type: "stop_requested", by }),
  fc.constantFrom("replace" as const, "withdraw" as const, "move" as const),
  { weight: 4, arbitrary: direction },
);

/** A log of whole turns, with messages that queue up behind them, are edited, moved, withdrawn and steered, and are dropped by stops. */
export const logs = fc.array(fc.array(withinTurn, { maxLength: 30, size: "max" }), { maxLength: 5 }).map((turns) => {
  const log: Event[] = [];
  let waiting: string[] = [];
  function send() {
    waiting.push(`m${log.length}`);
    log.push(message(`m${log.length}`));
  }
  function changeQueue(how: "replace" | "withdraw" | "move" | "steer") {
    const id = waiting.shift();
    if (id === undefined) return;
    if (how === "withdraw") {
      log.push({ type: "message_withdrawn", id });
    } else if (how === "steer") {
      log.push({ type: "steered", message: id });
    } else if (how === "move") {
      waiting.push(id);
      log.push({ type: "message_moved", id });
    } else {
      waiting.unshift(`m${log.length}`);
      log.push({ ...message(`m${log.length}`), replaces: id } as Event);
    }
  }
  for (const turn of turns) {
    if (waiting.length === 0) send();
    log.push(started(waiting.shift() as string));
    for (const each of turn) {
      if (typeof each === "string") changeQueue(each);
      else if (each.type === "user_message") send();
      else log.push(each);
      if (log.at(-1)?.type === "stop_requested") waiting = [];
    }
    log.push(ended);
  }
  return numbered(log);
});
