import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { Usage } from "../src/api/types.ts";
import { describeUsage, parseLimit } from "../src/usage/format.ts";
import { check } from "./property.ts";

const USAGE: Usage = {
  requests: 1,
  input_tokens: 1000,
  cache_read_tokens: 40_000,
  cache_write_tokens: 7000,
  output_tokens: 200,
  usd: null,
  plan_tokens: 0,
  unpriced_tokens: 0,
  estimated: false,
};

test("usage says which tokens the money leaves out", () => {
  const described = (more: Partial<Usage>) => describeUsage({ ...USAGE, ...more });
  assert.equal(described({ usd: 0.314 }), "48.2K tokens · $0.31");
  assert.equal(described({ plan_tokens: 48_200 }), "48.2K tokens · on a plan");
  assert.equal(
    described({ usd: 0.001, plan_tokens: 900, unpriced_tokens: 2000, estimated: true }),
    "48.2K tokens · <$0.01 · 900 on a plan · 2K with no known price · estimated",
  );
});

test("a limit is read as people type it", () => {
  const read = ["", " ", "0", "$2.50", "2,5", "0,125", "1,000,000", "1.1k", "5 M"].map(parseLimit);
  assert.deepEqual(read, [null, null, 0, 2.5, 2.5, 0.125, 1e6, 1100, 5e6]);
  for (const text of ["-1", "five", "1e3", "1.2.3", "$", "9".repeat(30)])
    assert.equal(parseLimit(text), undefined, text);
});

test("a limit that is shown reads back the same", () => {
  check(fc.property(fc.nat(1e12), (cents) => parseLimit((cents / 100).toLocaleString("en")) === cents / 100));
});
