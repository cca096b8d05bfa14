import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { candidatesIn, clearBest } from "../src/preview/picking/rank.ts";
import { scanTags } from "../src/preview/picking/tags.ts";
import { check } from "./property.ts";

const looks = (tag, text = "", attributes = {}) => ({ tag, text, attributes: Object.entries(attributes) });

function lineOf(source, element, more = {}) {
  const picked = { looks: element, ancestors: [], place: [0, 1], text: element.text, ...more };
  return clearBest(candidatesIn("file", source, picked), more.origin ? -2 : 4)?.line;
}

test("an element is found in a template by what the template spells out", () => {
  const source = `<!-- <p class="price">Sold out</p> -->
<div id="cart">
  <p class="price">Total: {{ total }}</p>
  <p class="price">Sold&nbsp;out</p>
  <a
    href="/help" title="a > b">{% trans "Help" %}</a>
  <a href="/terms">{{ terms }}</a>
</div>`;
  assert.equal(lineOf(source, looks("p", "Total: 12", { class: "price" })), 3);
  assert.equal(lineOf(source, looks("p", "Sold out", { class: "price" })), 4);
  assert.equal(lineOf(source, looks("a", "Aide", { href: "/help" })), 5);
  assert.equal(lineOf(source, looks("div", "", { id: "cart", class: "open" })), 2);
  assert.equal(lineOf(source, looks("div", "", { id: "menu" })), undefined);
  assert.equal(lineOf(source, looks("p", "Free delivery")), undefined);
});

test("twins are told apart by what is around them, or not at all", () => {
  const source = `<header class="top"><button>Close</button></header>
<aside class="side"><button>Close</button></aside>`;
  const close = looks("button", "Close");
  assert.equal(lineOf(source, close, { ancestors: [looks("aside", "", { class: "side" })] }), 2);
  assert.equal(lineOf(source, close), undefined);
});

test("an outdated line gives way to the component and the markup", () => {
  const source = `function Row() {
  return <div className={styles.row} onClick={() => a > b} />;
}
export const List = ({ items }: Props<Item>) => (
  <div className={styles.list}>
    <Icon name="up" />
    <Icon name="down" />
  </div>
);`;
  const from = (tag, line) => ({ origin: { path: "file", tag, line, component: "List" } });
  assert.equal(lineOf(source, looks("div", "", { class: "_list_1" }), from("div", 2)), 5);
  assert.equal(lineOf(source, looks("svg", "", { name: "down" }), from("Icon", undefined)), 7);
});

test("each tag is reported on a line that holds it", () => {
  const unit = fc.constantFrom(
    "<a>",
    "</a>",
    "<p ",
    "<br>",
    "/>",
    ">",
    "<",
    '"',
    "{",
    "}",
    "\n",
    "\r\n",
    "<!--",
    "-->",
    "x",
  );
  check(
    fc.property(fc.string({ unit, size: "medium" }), (source) => {
      for (const { name, line } of scanTags(source)) assert.ok(source.split("\n")[line - 1].includes(`<${name}`));
    }),
  );
});
