import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readSse } from "../src/api/sse.ts";
import { check, cutUp } from "./property.ts";

const encode = (text: string) => new TextEncoder().encode(text);

async function read(chunks: Uint8Array[]) {
  const received: unknown[] = [];
  await readSse(
    ReadableStream.from(chunks),
    (data) => received.push(JSON.parse(data)),
    () => {},
  );
  return received;
}

const frames = fc.array(fc.record({ text: fc.string({ unit: "binary" }), heartbeat: fc.boolean() })).map((items) =>
  items.map(({ text, heartbeat }, seq) => ({
    text,
    wire: `${heartbeat ? ":\n\n" : ""}id: ${seq}\ndata: ${JSON.stringify(text)}\n\n`,
  })),
);

test("events arrive whole however the bytes are split", () =>
  check(
    fc.asyncProperty(frames, fc.array(fc.nat(), { maxLength: 60, size: "max" }), async (sent, cuts) => {
      const bytes = encode(sent.map((frame) => frame.wire).join(""));
      assert.deepEqual(
        await read(cutUp(bytes, cuts)),
        sent.map((frame) => frame.text),
      );
    }),
  ));

test("a stream that is cut yields exactly the events that were complete", () =>
  check(
    fc.asyncProperty(frames, fc.nat(), async (sent, cut) => {
      const [bytes] = cutUp(encode(sent.map((frame) => frame.wire).join("")), [cut]) as [Uint8Array];
      let end = 0;
      const complete = sent.filter((frame) => (end += encode(frame.wire).length) <= bytes.length);
      assert.deepEqual(
        await read([bytes]),
        complete.map((frame) => frame.text),
      );
    }),
  ));
