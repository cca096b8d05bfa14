import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createFeed } from "../src/terminal/feed.ts";
import { check } from "./property.ts";

const step = fc.constantFrom("output", "output", "flood", "parse", "parse", "live", "reconnect");

test("a terminal answers live output only, and ends up showing the latest of its last connection", () => {
  check(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      const sent = new Map<Uint8Array, { connection: number; isLive: boolean }>();
      let [connection, isLive] = [0, false];
      let shown: Uint8Array[] = [];
      let parsing: { piece: Uint8Array; done: () => void } | undefined;
      const feed = createFeed({ reset: () => (shown = []), write: (piece, done) => (parsing = { piece, done }) }, () =>
        assert.ok(isLive),
      );
      function parse() {
        if (!parsing) return false;
        const { piece, done } = parsing;
        const about = sent.get(piece);
        if (about) {
          assert.equal(feed.isLive(), about.isLive && about.connection === connection);
          shown.push(piece);
        }
        parsing = undefined;
        done();
        return true;
      }

      for (const next of steps) {
        if (next === "parse") parse();
        else if (next === "live") {
          if (isLive) continue;
          isLive = true;
          feed.endOfScrollback();
        } else if (next === "reconnect") {
          [connection, isLive] = [connection + 1, false];
          feed.restart();
        } else {
          const piece = new Uint8Array(next === "flood" ? 200_000 : 10);
          sent.set(piece, { connection, isLive });
          feed.push(piece);
        }
      }
      const before = shown.length;
      while (parse());
      assert.ok(shown.slice(before).filter((piece) => piece.length > 10).length <= 3, "little of a flood waits");
      assert.equal(feed.isLive(), isLive);
      const latest = [...sent].filter(([, about]) => about.connection === connection).map(([piece]) => piece);
      assert.ok(shown.every((piece) => latest.includes(piece)));
      assert.equal(shown.at(-1), latest.at(-1));
    }),
  );
});
