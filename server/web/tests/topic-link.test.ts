import assert from "node:assert/strict";
import { test } from "node:test";
import { leadingLink } from "../src/new-chat/link.ts";

test("a leading link names its repository and its topic, on each forge", () => {
  for (const [url, repository, name] of [
    ["https://github.com/a/b/issues/3#issuecomment-1", "a/b", "issue #3"],
    ["https://github.com/a/issues/pull/4/files", "a/issues", "pull request #4"],
    ["http://git.example:3000/a/b/pulls/5", "a/b", "pull request #5"],
    ["https://gitlab.com/a/b/c/-/merge_requests/6", "a/b/c", "pull request #6"],
    ["https://gitlab.com/a/b/-/work_items/7?x=1", "a/b", "issue #7"],
  ]) {
    assert.deepEqual(leadingLink(` ${url}\nBe brief `), { url, repository, name, rest: "Be brief" });
  }
});

test("other addresses, and a link that the text only mentions, start nothing", () => {
  for (const text of [
    "",
    "https://github.com/a/b",
    "https://github.com/a/b/issues",
    "https://github.com/a/b/issues/3x",
    "https://github.com/issues/3",
    "See https://github.com/a/b/issues/3",
  ]) {
    assert.equal(leadingLink(text), undefined, text);
  }
});
