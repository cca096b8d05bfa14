// Finds the tags in HTML, JSX, a template or a string of any language. It forgives everything.
import { VOID_TAGS } from "../../page/html.ts";

export interface Tag {
  name: string;
  line: number;
  /** Its attributes, as written. */
  head: string;
  /** What stands between its children, as written. */
  text: string;
  parent: Tag | undefined;
  /** Its parent's children, itself among them. */
  siblings: Tag[];
}

const MAX_HEAD = 3000;
const MAX_DEPTH = 200;
/** HTML lets these end where the next of their kind begins. */
const END_AT_NEXT = /^(p|li|dt|dd|tr|td|th|option)$/;

/** The index of the `>` that ends a tag, past any in quotes or braces. */
function endOfHead(source: string, start: number) {
  let [depth, quote] = [0, ""];
  for (let at = start; at < Math.min(source.length, start + MAX_HEAD); at++) {
    const char = source[at];
    if (quote) quote = char === quote ? "" : quote;
    else if (depth === 0 && (char === '"' || char === "'")) quote = char;
    else if (char === "{") depth++;
    else if (char === "}") depth--;
    else if (char === ">" && depth <= 0) return at;
  }
  return undefined;
}

function withoutComments(source: string) {
  const blank = (comment: string) => comment.replace(/[^\n]/g, " ");
  return source.replace(/<!--[^]{0,5000}?-->|\{\/\*[^]{0,5000}?\*\/\}|^[ \t]*\/\/.*/gm, blank);
}

export function scanTags(written: string): Tag[] {
  const source = withoutComments(written);
  const tags: Tag[] = [];
  const open: { tag: Tag; children: Tag[] }[] = [];
  const top: Tag[] = [];
  let [line, counted, textStart] = [1, 0, 0];

  for (const { 0: whole, 1: closes, 2: name = "", index } of source.matchAll(/<(\/?)([A-Za-z][\w.:-]*)(?=[\s/>])/g)) {
    const end = endOfHead(source, index + whole.length);
    if (end === undefined) continue;
    for (; counted < index; counted++) if (source[counted] === "\n") line++;
    const inside = open.at(-1)?.tag;
    if (inside) inside.text += source.slice(textStart, index);
    textStart = Math.max(textStart, end + 1);
    if (closes) {
      const opened = open.findLastIndex(({ tag }) => tag.name === name);
      if (opened >= 0) open.length = opened;
      continue;
    }
    if (END_AT_NEXT.test(name) && inside?.name === name) open.pop();
    const head = source.slice(index + whole.length, end);
    const tag = { name, line, head, text: "", parent: open.at(-1)?.tag, siblings: open.at(-1)?.children ?? top };
    tag.siblings.push(tag);
    tags.push(tag);
    if (!head.endsWith("/") && !VOID_TAGS.test(name) && open.length < MAX_DEPTH) open.push({ tag, children: [] });
  }
  return tags;
}
