import assert from "node:assert/strict";
import { test } from "node:test";
import { history, redo, undo } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import fc from "fast-check";
import { fileText, openText, replaceText } from "../src/files/editor/lineEnds.ts";
import { merge } from "../src/files/editor/merge.ts";
import { check } from "./property.ts";

const line = fc
  .tuple(fc.constantFrom("", "a", "bb", "c\rd", "😀"), fc.constantFrom("\n", "\r\n"))
  .map((parts) => parts.join(""));
const parts = fc.record({
  bom: fc.constantFrom("", "\uFEFF"),
  lines: fc.array(line),
  tail: fc.constantFrom("", "end", "end\r"),
});
const file = parts.map(({ bom, lines, tail }) => bom + lines.join("") + tail);

function open(text: string) {
  const { doc, lineEnds } = openText(text);
  return EditorState.create({ doc, extensions: [lineEnds, history()] });
}

function repeat(command: typeof undo, state: EditorState) {
  while (command({ state, dispatch: (transaction) => (state = transaction.state) }));
  return state;
}

test("lines that were not touched are saved exactly as they were", () => {
  const edit = fc.tuple(fc.nat(), fc.constantFrom("type", "delete", "enter"));
  check(
    fc.property(parts, fc.array(edit), ({ bom, lines, tail }, edits) => {
      const usual = lines.filter((each) => each.endsWith("\r\n")).length * 2 > lines.length ? "\r\n" : "\n";
      const expected = [...lines];
      let state = open(bom + lines.join("") + tail);
      for (const [pick, action] of edits) {
        if (expected.length === 0) break;
        const index = pick % expected.length;
        const { from, to } = state.doc.line(index + 1);
        const changes = {
          type: { from, insert: "x" },
          delete: { from, to: to + 1 },
          enter: { from: to, insert: "\nnew" },
        };
        const end = /\r?\n$/.exec(expected[index])?.[0] ?? usual;
        const becomes = { type: [`x${expected[index]}`], delete: [], enter: [expected[index], `new${end}`] };
        expected.splice(index, 1, ...becomes[action]);
        state = state.update({ changes: changes[action] }).state;
      }
      assert.equal(fileText(state), bom + expected.join("") + tail);
    }),
  );
});

test("pasted lines end as most of the file's do", () => {
  const paste = (text: string) => fileText(open(text).update({ changes: { from: 0, insert: "x\r\ny\n" } }).state);
  assert.equal(paste("a\r\nb\nc\r\n"), "x\r\ny\r\na\r\nb\nc\r\n");
  assert.equal(paste("a\nb\r\nc\n"), "x\ny\na\nb\r\nc\n");
});

test("undoing every edit gives back the exact file, and redoing them the edited text", () => {
  const edit = fc.tuple(fc.nat(), fc.nat(8), fc.constantFrom("", "x", "\n", "y\nz"));
  check(
    fc.property(file, fc.array(edit), (text, edits) => {
      let state = open(text);
      for (const [pick, length, insert] of edits) {
        const from = pick % (state.doc.length + 1);
        state = state.update({ changes: { from, to: Math.min(from + length, state.doc.length), insert } }).state;
      }
      const undone = repeat(undo, state);
      assert.equal(fileText(undone), text);
      assert.equal(repeat(redo, undone).doc.toString(), state.doc.toString());
    }),
  );
});

test("another version of the file is taken in exactly", () => {
  check(
    fc.property(file, file, (first, second) => {
      const state = open(first);
      assert.equal(fileText(state.update(replaceText(state, second)).state), second);
    }),
  );
});

test("a merge has both sides' changes, and is refused where they meet", () => {
  const side = fc.constantFrom("", "", "", "mine", "theirs");
  check(
    fc.property(fc.array(side), (changers) => {
      const version = (...sides: string[]) =>
        changers.map((by, index) => `line ${index}${sides.includes(by) ? ` by ${by}` : ""}\r\n`).join("");
      const meet = changers.some((by, index) => by && changers[index + 1] && by !== changers[index + 1]);
      assert.equal(merge(version(), version("mine"), version("theirs")), meet ? undefined : version("mine", "theirs"));
    }),
  );
  assert.equal(merge("a\nb\n", "a\nmine\n", "a\ntheirs\n"), undefined);
  assert.equal(merge("a\nb\nc", "x\nb\nc", "x\nb\n"), "x\nb\n");
});
