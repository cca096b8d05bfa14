import assert from "node:assert/strict";
import { test } from "node:test";
import { createPatch } from "diff";
import fc from "fast-check";
import { compareTexts } from "../src/diff/compare.ts";
import { withContext } from "../src/diff/context.ts";
import { type DiffLine, linesOf, pairUp, parseHunks, splitLines } from "../src/diff/patch.ts";
import { changedWords, cutAtSpans } from "../src/diff/words.ts";
import { check } from "./property.ts";

// Lines that look like a patch's own syntax, among plain ones.
const line = fc.constantFrom("a", "b", "c", "", "@@ -1 +1 @@", "-- x", "+y", "\\ z", "d\r", "e\rf", "g\u2028h");
const edits = fc.array(fc.tuple(line, fc.constantFrom(..."=======-+")), { maxLength: 60, size: "max" });
const versions = fc.tuple(edits, fc.boolean(), fc.boolean()).map(([lines, ...isCut]) => {
  const without = (sign: string) => lines.flatMap(([text, edit]) => (edit === sign ? [] : `${text}\n`)).join("");
  const [before, after] = [without("+") + (isCut[0] ? "end" : ""), without("-") + (isCut[1] ? "end" : "")];
  const patch = createPatch("f", before, after, "", "", { context: 3 }).split("\n").slice(4).join("\n");
  return { before, after, hunks: parseHunks(patch.replace(/\n$/, "")) };
});

const ENDS = { crlf: "\r\n", none: "", lf: "\n" };
const exact = ({ text, end }: DiffLine) => text + ENDS[end ?? "lf"];

test("each line of a patch is the line that its number names, line end and all", () => {
  check(
    fc.property(versions, ({ before, after, hunks }) => {
      const [oldLines, newLines] = [before, after].map((text) => text.split(/(?<=\n)/));
      for (const parsed of hunks.flatMap(linesOf)) {
        if (parsed.kind !== "added") assert.equal(exact(parsed), oldLines[parsed.oldNumber - 1]);
        if (parsed.kind !== "removed") assert.equal(exact(parsed), newLines[parsed.newNumber - 1]);
      }
      assert.equal(hunks.length > 0, before !== after);
    }),
  );
});

test("hunks, revealed lines and gaps cover both versions once, in order", () => {
  const range = fc.tuple(fc.nat(60), fc.nat(20)).map(([from, length]) => ({ from, to: from + length }));
  check(
    fc.property(versions, fc.array(range), ({ before, after, hunks }, ranges) => {
      const old = splitLines(before);
      const [oldSide, newSide]: string[][] = [[], []];
      for (const part of withContext(hunks, { lines: old, ranges })) {
        if ("from" in part) {
          assert.ok(!ranges.some(({ from, to }) => Math.max(from, part.from) < Math.min(to, part.to)));
          for (const side of [oldSide, newSide]) side.push(...old.slice(part.from - 1, part.to - 1));
          continue;
        }
        for (const { kind, text, end, oldNumber, newNumber } of linesOf(part)) {
          const raw = end === "crlf" ? `${text}\r` : text;
          if (kind !== "added") assert.equal(oldSide.push(raw), oldNumber);
          if (kind !== "removed") assert.equal(newSide.push(raw), newNumber);
        }
      }
      assert.deepEqual([oldSide, newSide], [old, splitLines(after)]);
    }),
  );
});

test("more is offered after the last hunk whenever the file goes on", () => {
  check(
    fc.property(versions, ({ before, hunks }) => {
      const last = hunks.at(-1);
      fc.pre(Boolean(last) && last.oldStart + last.oldCount <= splitLines(before).length);
      assert.equal(withContext(hunks, undefined).at(-1).to, Infinity);
    }),
  );
  assert.equal(withContext(parseHunks("@@ -1,2 +1,2 @@\n-a\n+b\n c"), undefined).length, 1);
});

test("a split view keeps each side in order, and leaves no removed line alone above a lone added one", () => {
  check(
    fc.property(versions, ({ hunks }) => {
      for (const lines of hunks.map(linesOf)) {
        const pairs = pairUp(lines);
        const side = (index: number) => pairs.flatMap((pair) => pair[index] ?? []);
        assert.deepEqual(
          side(0),
          lines.filter(({ kind }) => kind !== "added"),
        );
        assert.deepEqual(
          side(1),
          lines.filter(({ kind }) => kind !== "removed"),
        );
        pairs.forEach(([left, right], index) => {
          assert.equal(left === right, left?.kind === "context" || right?.kind === "context");
          if (!left && index > 0) assert.ok(pairs[index - 1][1]);
        });
      }
    }),
  );
});

test("only the words that differ are marked, unless the lines have little in common", () => {
  const marked = (before: string, after: string) =>
    compareTexts(before, after)
      .flatMap(linesOf)
      .map((each) => changedWords(each).map((span) => each.text.slice(...span)));
  assert.deepEqual(marked("const café = old(1);", "const café = brand new(1);"), [["old"], ["brand new"]]);
  assert.deepEqual(marked("return total;", "throw problem;"), [[], []]);
});

test("cutting tokens at spans keeps their text, and puts the spans' text in the odd runs", () => {
  check(
    fc.property(fc.array(fc.string()), fc.array(fc.nat(50)), (texts, cuts) => {
      const edges = cuts.toSorted((a, b) => a - b);
      const spans = edges.flatMap((to, index) => (index % 2 ? [[edges[index - 1], to]] : []));
      const runs = cutAtSpans(
        texts.map((text) => ({ text })),
        spans,
      ).map((run) => run.map(({ text }) => text).join(""));
      assert.equal(runs.join(""), texts.join(""));
      assert.deepEqual(
        runs.filter((_, index) => index % 2),
        spans.map((span) => texts.join("").slice(...span)),
      );
    }),
  );
});

test("an edit shows only what differs as changed, or all of it if it is too large to compare", () => {
  const kinds = (before: string, after: string) =>
    compareTexts(before, after)
      .flatMap(linesOf)
      .map(({ kind }) => kind);
  assert.deepEqual(kinds("a\nb", "a\nc\n"), ["context", "removed", "added"]);
  assert.deepEqual(kinds("a\n".repeat(900), "b\n".repeat(900)), [
    ...Array(900).fill("removed"),
    ...Array(900).fill("added"),
  ]);
});
