import assert from "node:assert/strict";
import { test } from "node:test";
import { COLOURS, daysUpTo, roundUp, toGroups, toStacks } from "../src/admin/spend/stacks.ts";

const row = (day: string, user: string, tokens: number) => ({
  day,
  user,
  project: "shop",
  model: "small",
  requests: 1,
  tokens,
  usd: 0,
});

test("a period has every day in UTC, and ends on the server's last", () => {
  const now = Date.parse("2027-03-01T00:10Z");
  assert.deepEqual(daysUpTo(now, 3, []), ["2027-02-27", "2027-02-28", "2027-03-01"]);
  assert.deepEqual(daysUpTo(now, 2, [row("2027-03-02", "Ada", 1)]), ["2027-03-01", "2027-03-02"]);
});

test("the smallest groups share the last colour, and nothing is left out of a stack", () => {
  const rows = Array.from({ length: COLOURS + 2 }, (_, n) => row("2027-01-02", `user ${n}`, n + 1));
  rows.push(row("2027-01-03", "user 0", 100));
  assert.deepEqual(toGroups(rows, "user", "tokens")[0], {
    name: "user 0",
    requests: 2,
    tokens: 101,
    usd: 0,
    colour: 0,
  });
  const [empty, busy] = toStacks(rows, "user", "tokens", ["2027-01-01", "2027-01-02"]);
  assert.equal(empty?.total, 0);
  assert.deepEqual(busy, { day: "2027-01-02", parts: [1, 9, 8, 7, 6, 5, 4 + 3 + 2], total: 45 });
});

test("a chart's top is round, and no lower than its highest bar", () => {
  assert.deepEqual([0.03, 1, 81, 2100].map(roundUp), [0.04, 1, 100, 4000]);
});
