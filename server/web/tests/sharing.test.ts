import assert from "node:assert/strict";
import { test } from "node:test";
import type { Chat, Slot } from "../src/api/types.ts";
import { needsYou } from "../src/chat-list/groups.ts";
import { describePayers } from "../src/sharing/payers.ts";

test("whose key pays is said as each person sees it", () => {
  const paidBy = (...slots: Slot[]) => ({
    owner: "ada",
    owner_id: "1",
    payers: slots.map((slot) => ({ provider: "Anthropic", slot })),
  });
  assert.equal(describePayers(paidBy("key"), "1"), "Your Anthropic key pays");
  assert.equal(describePayers(paidBy("plan"), "2"), "ada’s Anthropic plan pays");
  assert.equal(describePayers(paidBy("shared"), "2"), "The shared Anthropic key pays, from ada’s budget");
  assert.equal(describePayers(paidBy(), "2"), "ada’s account pays");
});

test("a question needs those who have a part in the chat and can answer, and an offer needs its receiver", () => {
  const me = { id: "me", name: "Me" };
  const needsMe = (part: Partial<Chat>) =>
    needsYou({ owner_id: "other", state: "waiting", can_drive: true, invited: [], ...part } as Chat, me.id);
  assert.ok(!needsMe({}), "an admin can drive every chat");
  assert.ok(needsMe({ invited: [me] }));
  assert.ok(!needsMe({ invited: [me], can_drive: false }));
  assert.ok(needsMe({ offered_to: me, can_drive: false }));
  assert.ok(!needsMe({ offered_to: me, state: "archived" }));
});
