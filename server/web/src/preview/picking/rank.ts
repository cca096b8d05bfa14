// Weighs the tags of some files as the source of a picked element. What a tag spells out counts for it if the element
// has it and against it if not; what it computes counts for nothing.
import type { Looks, Picked } from "../../page/protocol.ts";
import { scanTags, type Tag } from "./tags.ts";

export interface Candidate {
  path: string;
  line: number;
  score: number;
}

/** By how much the best must beat the next. */
const MARGIN = 1;
const COMPUTED = /[{}]|<[%?]|%[sd(]/;
/** Shared by too many elements to say much. */
const COMMON_ATTRIBUTES = ["type", "role", "target", "rel", "method", "width", "height", "tabindex"];

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const words = (text: string) => text.split(/\s+/).filter(Boolean);
/** What is left however the source escapes, spaces and punctuates it. */
const bare = (text: string) => text.replace(/&#?\w+;|[^A-Za-z\d\u0250-\u1fff\u3040-\ud7ff]/g, "");
const sameName = (a: string, b: string) => bare(a).toLowerCase() === bare(b).toLowerCase();
const isElement = ({ name }: Tag) => /^[a-z][a-z\d]*$/.test(name) && name !== "template";

function spelledAttributes({ head }: Tag) {
  const found = [...head.matchAll(/(?:^|\s)([a-zA-Z][\w-]*)=(?:"([^"]*)"|'([^']*)'|([\w/.#-]+))/g)];
  const pairs = found.map(([, name = "", ...values]) => [name.replace("className", "class"), values.join("")] as const);
  return new Map(pairs.filter(([, value]) => !COMPUTED.test(value)));
}

function weighClasses(tag: Tag, spelled: string | undefined, actual: string[]) {
  if (spelled)
    return words(spelled).every((name) => actual.includes(name)) ? Math.min(4, 1 + words(spelled).length) : -4;
  if (!/class|\.\.\./i.test(tag.head)) return actual.some((name) => !name.startsWith("svelte-")) ? -1 : 0;
  const mentioned = tag.head.split(/[\s"'`{}(),]+/);
  return Math.min(3, actual.filter((name) => mentioned.includes(name)).length);
}

function weighText(tag: Tag, text: string) {
  let written = tag.text.slice(0, 2000).replace(/<[%?][^]*?[%?]>|%[sd]/g, "\0");
  while (/\{[^{}]*\}/.test(written)) written = written.replace(/\{[^{}]*\}/g, "\0");
  const pieces = written.split("\0").map(bare);
  const [spelled, actual] = [pieces.join(""), bare(text)];
  if (pieces.length > 1) return spelled && pieces.every((piece) => actual.includes(piece)) ? 4 : 0;
  if (!spelled) return actual ? -1 : 0;
  // Long text arrives cut short.
  return spelled === actual || (text.length >= 300 && spelled.startsWith(actual)) ? 5 : -4;
}

function evidence(tag: Tag, looks: Looks): number[] {
  const [spelled, actual] = [spelledAttributes(tag), new Map(looks.attributes)];
  const ofAttribute = ([name, value]: readonly [string, string]) => {
    const found = actual.get(name);
    if (name === "class" || name === "style") return 0;
    if (found === undefined) return name === "id" ? -6 : 0;
    // A build rewrites the addresses of assets.
    if (bare(found) !== bare(value)) return name === "src" ? 0 : -6;
    return name === "id" ? 6 : COMMON_ATTRIBUTES.includes(name) ? 1 : 4;
  };
  const classes = weighClasses(tag, spelled.get("class"), words(actual.get("class") ?? ""));
  return [...[...spelled].map(ofAttribute), classes, weighText(tag, looks.text)];
}

function weighSurroundings(tag: Tag, { ancestors, place: [index, of] }: Picked) {
  const alike = tag.siblings.filter(({ name }) => name === tag.name);
  let score = alike.length === of && alike[index] === tag ? 1.5 : 0;
  let written = tag.parent;
  for (const ancestor of ancestors) {
    while (written?.name === "template") written = written.parent;
    // Browsers add these themselves.
    if (written?.name !== ancestor.tag && ancestor.tag === "tbody") continue;
    if (!written || !isElement(written)) break;
    if (written.name !== ancestor.tag) return score - 1;
    score += 0.5 + Math.max(-4, Math.min(2, sum(evidence(written, ancestor)) / 2));
    written = written.parent;
  }
  return score;
}

/** The lines from a component's declaration to the next declaration beside it. */
function linesOfComponent(source: string, name: string | undefined): [number, number] | undefined {
  const declared = (text: string) => /^(?:export |default |async )*(?:function|const|let|class) (\w+)/.exec(text)?.[1];
  const lines = source.split("\n");
  const start = name ? lines.findIndex((text) => declared(text) === name) : -1;
  const end = lines.findIndex((text, index) => index > start && declared(text));
  return start < 0 ? undefined : [start + 1, end < 0 ? lines.length : end];
}

export function candidatesIn(path: string, source: string, picked: Picked): Candidate[] {
  const { origin, looks } = picked;
  const name = origin?.tag ?? looks.tag;
  const scope = linesOfComponent(source, origin?.component);
  function weigh(tag: Tag) {
    const hints =
      (tag.line === origin?.line ? 2.5 : 0) + (scope && (tag.line < scope[0] || tag.line > scope[1]) ? -5 : 0);
    if (name === looks.tag) return hints + sum(evidence(tag, looks)) + weighSurroundings(tag, picked);
    // A library's component does as it likes with what it is given.
    return hints + sum(evidence(tag, { ...looks, text: picked.text }).filter((score) => score > 0));
  }
  const isNamed = (tag: Tag) => (name === looks.tag ? tag.name === name : !isElement(tag) && sameName(tag.name, name));
  return scanTags(source)
    .filter(isNamed)
    .map((tag) => ({ path, line: tag.line, score: weigh(tag) }));
}

/** The one that stands out, if one does. */
export function clearBest(candidates: Candidate[], least: number) {
  const [best, ...others] = candidates.toSorted((a, b) => b.score - a.score);
  const rival = others.find(({ path, line }) => path !== best?.path || line !== best.line);
  if (!best || best.score < least || (rival && best.score - rival.score < MARGIN)) return undefined;
  return { path: best.path, line: best.line };
}
