import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { NOTHING_PARSED, parse } from "../src/markdown/parse.ts";
import { findPlace, PATH_PATTERN } from "../src/markdown/paths.ts";
import { check, cutUp } from "./property.ts";

const LINES = [
  "",
  "",
  "",
  "Some *text*",
  "# Title",
  "- item",
  "1. item",
  "  more",
  "    code",
  "```",
  "> quote",
  "| a | b |",
  "|---|---|",
  "---",
  "<div>",
  "<!--",
  "-->",
  "[name]",
  "[name]: https://example.com",
];
const documents = fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: "max" }).map((lines) => lines.join("\n"));

test("a text that arrives in pieces is parsed as it would be whole", () => {
  check(
    fc.property(documents, fc.array(fc.nat(), { maxLength: 40, size: "max" }), (text, cuts) => {
      const streamed = cutUp(text, cuts).reduce((parsed, piece) => parse(parsed.text + piece, parsed), NOTHING_PARSED);
      assert.deepEqual(streamed.blocks, parse(text).blocks);
    }),
  );
});

test("blocks that have ended are not parsed again", () => {
  const before = parse("# Title\n\nOne.\n\n```js\nlet a");
  const after = parse(`${before.text} = 1`, before);
  const isKept = after.blocks.flatMap((block, index) =>
    block.type === "space" ? [] : [block === before.blocks[index]],
  );
  assert.deepEqual(isKept, [true, true, false]);
});

test("paths in prose are found, with their lines, if they are files", () => {
  const files = new Set(["src/App.jsx", "package.json", "app/[id]/page.tsx"]);
  const text = "See src/App.jsx:12, (./package.json) and /workspace/app/[id]/page.tsx#L3. Not e.g. lib/App.jsx.";
  assert.deepEqual(
    text.split(PATH_PATTERN).flatMap((piece) => findPlace(piece, files) ?? []),
    [
      { path: "src/App.jsx", line: 12 },
      { path: "package.json", line: undefined },
      { path: "app/[id]/page.tsx", line: 3 },
    ],
  );
});
