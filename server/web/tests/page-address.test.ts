import assert from "node:assert/strict";
import { test } from "node:test";
import { publicAddress } from "../src/page/address.ts";

test("addresses inside the container go through the preview's origin", () => {
  const moved = (address) => publicAddress(address, "https://box.example:4142/shop", "21000");
  assert.equal(moved("http://localhost:21000/a?b#c"), "https://box.example:4142/a?b#c");
  assert.equal(moved("ws://127.0.0.1:8000/live"), "wss://box.example:4142/__toyon/port/8000/live");
  assert.equal(moved("//box.example:8000/a"), "https://box.example:4142/__toyon/port/8000/a");
  for (const address of ["/a", "", "https://api.example:8000/", "blob:http://localhost:1/x", "http://["]) {
    assert.equal(moved(address), undefined, address);
  }
});
