import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { folderOf, foldersAbove, treeRows } from "../src/files/tree.ts";
import { check } from "./property.ts";

const path = fc
  .tuple(fc.array(fc.constantFrom("a", "a-b", "ab"), { maxLength: 3 }), fc.constantFrom("a.js", "z"))
  .map(([folders, name]) => [...folders, name].join("/"));

test("a tree shows once each thing whose folders are all open, under its folder", () => {
  check(
    fc.property(fc.uniqueArray(path), fc.array(path), (paths, revealed) => {
      const open = new Set(revealed.flatMap(foldersAbove));
      const rows = treeRows(paths.toSorted(), open);
      const everything = new Set([...paths, ...paths.flatMap(foldersAbove)]);
      const visible = [...everything].filter((each) => foldersAbove(each).every((folder) => open.has(folder)));
      assert.deepEqual(rows.map((row) => row.path).sort(), visible.sort());
      rows.forEach((row, index) => {
        const parent = rows.slice(0, index).findLast(({ level }) => level < row.level);
        assert.equal(parent?.path ?? "", folderOf(row.path));
        const siblings = rows.filter((other) => folderOf(other.path) === folderOf(row.path));
        assert.deepEqual([row.position, row.siblings], [siblings.indexOf(row) + 1, siblings.length]);
      });
    }),
  );
});
