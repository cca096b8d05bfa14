import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { splitAtTerms } from "../src/search/terms.ts";
import { fromFragment, toFragment, toServer } from "../src/servers/list.ts";
import { check } from "./property.ts";

test("a server's address is cut down to its origin", () => {
  const origins = {
    "toyon.example.com": "https://toyon.example.com",
    "toyon.example.com:8443/chats": "https://toyon.example.com:8443",
    "toyon.localhost:4141": "http://toyon.localhost:4141",
    " https://me:secret@example.com/#code=1 ": "https://example.com",
    "javascript:alert(1)": undefined,
    "data:text/html,hi": undefined,
    "": undefined,
  };
  for (const [address, origin] of Object.entries(origins)) assert.equal(toServer(address)?.origin, origin, address);
});

test("a server's name survives the fragment", () => {
  check(
    fc.property(fc.webUrl(), fc.string(), (address, name) => {
      const server = toServer(address, name);
      if (server) assert.deepEqual(fromFragment(toFragment([server])), [server]);
    }),
  );
});

test("no fragment offers anything but a bare http or https origin", () => {
  const start = fc.constantFrom("", "javascript:", "http://", "https://a:b@", "//", "blob:https://");
  check(
    fc.property(start, fc.string(), (scheme, rest) => {
      for (const { origin } of fromFragment(`#server=${scheme}${rest}`)) assert.match(origin, /^https?:\/\/[^/@#?]+$/);
    }),
  );
});

test("marking a search's terms keeps the text whole", () => {
  assert.deepEqual(splitAtTerms("Use C++ in a Cart", 'c++ "a cart"'), ["Use ", "C++", " in ", "a Cart", ""]);
  check(fc.property(fc.string(), fc.string(), (text, query) => splitAtTerms(text, query).join("") === text));
});
