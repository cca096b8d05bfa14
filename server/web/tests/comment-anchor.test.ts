import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { commentOn, locate } from "../src/changes/comments/anchor.ts";
import { check } from "./property.ts";

const added = (texts: string[]) => texts.map((text, index) => ({ kind: "added" as const, text, newNumber: index + 1 }));

test("a comment follows its lines however long they are, and its quote stays short", () => {
  const sizes = fc.tuple(fc.nat(20), fc.nat(200), fc.nat(30), fc.nat(500));
  check(
    fc.property(sizes, ([skipped, more, inserted, width]) => {
      const texts = Array.from({ length: 230 }, (_, index) => `${index} ${"😀".repeat(width)}`);
      const [first, last] = [skipped + 1, skipped + 1 + more];
      const comment = commentOn("f", added(texts), { removed: false, first, last }, "Why?");
      assert.ok(comment.quote.length < 20_000 && comment.quote.isWellFormed());
      const place = locate(comment, added([...Array(inserted).fill("new"), ...texts]));
      assert.deepEqual(place, { removed: false, first: first + inserted, last: last + inserted, isOutdated: false });
    }),
  );
});

test("a comment takes the nearest of equal lines, and stays near where its lines were if they have gone", () => {
  const comment = commentOn("f", added(["}", "a", "b", "}"]), { removed: false, first: 4, last: 4 }, "Why?");
  assert.equal(locate(comment, added(["}", "a", "b", "c", "}"]))?.first, 5);
  assert.deepEqual(locate(comment, added(["x", "y"])), { removed: false, first: 2, last: 2, isOutdated: true });
  assert.equal(locate(comment, [{ kind: "removed", text: "x", oldNumber: 1 }])?.removed, true);
  assert.equal(locate(comment, []), undefined);
});
