import assert from "node:assert/strict";
import { test } from "node:test";
import { compareEdit, parsePatch } from "../src/diff/lines.ts";

test("a patch's lines are numbered from each hunk's header", () => {
  const patch =
    "@@ -3,2 +3,2 @@ fn a\n same\n--- old\n+@@ -1 +1 @@\n@@ -9 +20 @@\n-x\n\\ No newline at end of file\n+y\n";
  assert.deepEqual(parsePatch(patch), [
    { kind: "hunk", text: "@@ -3,2 +3,2 @@ fn a" },
    { kind: "context", text: "same", oldNumber: 3, newNumber: 3 },
    { kind: "removed", text: "-- old", oldNumber: 4 },
    { kind: "added", text: "@@ -1 +1 @@", newNumber: 4 },
    { kind: "hunk", text: "@@ -9 +20 @@" },
    { kind: "removed", text: "x", oldNumber: 9 },
    { kind: "note", text: " No newline at end of file" },
    { kind: "added", text: "y", newNumber: 20 },
  ]);
});

test("an edit shows only what differs as changed", () => {
  assert.deepEqual(compareEdit({ path: "f", old_text: "a\nb", new_text: "a\nc\n" }), [
    { kind: "context", text: "a" },
    { kind: "removed", text: "b" },
    { kind: "added", text: "c" },
  ]);
});

test("an edit too large to compare is shown whole", () => {
  const lines = compareEdit({ path: "f", old_text: "a\n".repeat(900), new_text: "b\n".repeat(900) });
  assert.deepEqual(
    lines.map((line) => line.kind),
    [...Array(900).fill("removed"), ...Array(900).fill("added")],
  );
});
