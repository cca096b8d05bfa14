import assert from "node:assert/strict";
import { test } from "node:test";
import { safeHref } from "../src/markdown/links.ts";

test("web and mail addresses become links", () => {
  for (const href of ["https://example.com/a?b#c", "http://example.com/", "mailto:ada@example.com"])
    assert.equal(safeHref(href), href);
});

test("nothing else does", () => {
  const refused = [
    "javascript:alert(1)",
    " JaVa\nScript:alert(1)",
    "data:text/html,x",
    "file:///a",
    "/#code=x",
    "//example.com",
    "src/a.ts",
    "",
  ];
  for (const href of refused) assert.equal(safeHref(href), undefined, href);
});
