import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { NO_DRAFT, reconcile, without } from "../src/composer/draft.ts";
import { complete, stillMentioned, triggerAt } from "../src/composer/mentions.ts";
import { check } from "./property.ts";

test("unsaved text is never replaced, and nothing that it overwrites is lost", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "b", " "), maxLength: 4 });
  check(
    fc.property(texts, fc.array(texts), (text, others) => {
      const draft = others.reduce(
        (known, other, index) => reconcile(known, { text: other, attachments: [], version: index + 1 }),
        { ...NO_DRAFT, text, unsaved: true },
      );
      assert.equal(draft.text, text);
      for (const other of others)
        assert.ok([draft.text, draft.rival?.text].some((kept) => kept?.includes(other.trim())));
    }),
  );
});

test("a saved draft follows the server's, and keeps its id while that is unchanged", () => {
  const draft = { ...NO_DRAFT, id: "one", text: "a", version: 1 };
  assert.equal(reconcile(draft, { text: "a", attachments: [], version: 1 }).id, "one");
  assert.equal(reconcile(draft, { text: "", attachments: [], version: 2 }).text, "");
});

test("an attachment is the same after a trip to the server", () => {
  const element = { type: "element", text: "Buy", markup: "<a>" } as const;
  assert.deepEqual(without([element], [{ markup: "<a>", path: null, text: "Buy", type: "element" }]), []);
  assert.deepEqual(without([element], [{ ...element, line: 2 }]), [element]);
});

test("a slash completes only at the start, and @ only at the start of a word", () => {
  const queries = ["/rev", "see /usr", "fix @src/a", "(@a", "me@example", "@a "].map(
    (text) => triggerAt(text, text.length)?.query,
  );
  assert.deepEqual(queries, ["rev", undefined, "src/a", "a", undefined, undefined]);
});

test("completing replaces the whole word, and a file goes with its mention", () => {
  const trigger = triggerAt("fix @apx now", 7);
  assert.ok(trigger);
  const { text, caret } = complete("fix @apx now", trigger, "src/App.jsx");
  assert.deepEqual([text, caret], ["fix @src/App.jsx now", 17]);
  const files = ["src/App.jsx", "other.js"].map((path) => ({ type: "file" as const, path }));
  assert.deepEqual(stillMentioned(files, text, `${text}!`), files);
  assert.deepEqual(stillMentioned(files, text, "fix now"), files.slice(1));
});
