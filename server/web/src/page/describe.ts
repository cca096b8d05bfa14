import { componentsAround, originsOf } from "./frameworks/frameworks.ts";
import { VOID_TAGS } from "./html.ts";
import { LIMITS, type Looks, type Picked } from "./protocol.ts";

const MAX_ANCESTORS = 4;
const MAX_ATTRIBUTES = 16;
const MAX_VALUE = 300;
const MAX_CHILDREN = 8;
const MAX_DEPTH = 3;

const squeeze = (text: string) => text.replace(/\s+/g, " ").trim();
/** Never half a character, which the server would refuse. */
const cut = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;

export const parentOf = (element: Element): Element | undefined =>
  element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;

export function labelOf(element: Element) {
  const [firstClass] = element.classList;
  const name = element.localName + (element.id ? `#${element.id}` : firstClass ? `.${firstClass}` : "");
  return [componentsAround(element)[0]?.name, name].filter(Boolean).join(" · ");
}

export async function describe(element: Element): Promise<Picked> {
  const ancestors: Looks[] = [];
  for (let up = parentOf(element); up && ancestors.length < MAX_ANCESTORS; up = parentOf(up)) {
    ancestors.push(looksOf(up));
  }
  const alike = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  const text = element instanceof HTMLElement ? element.innerText : element.textContent;
  return {
    origin: (await originsOf(element).next()).value,
    looks: looksOf(element),
    ancestors,
    place: [alike.indexOf(element), alike.length],
    text: cut(squeeze(text ?? ""), LIMITS.text),
    markup: cut(markupOf(element, MAX_DEPTH), LIMITS.markup),
  };
}

function attributesOf(element: Element): Looks["attributes"] {
  // React mirrors what is typed into `value`.
  const isSecret = (name: string) => name === "value" && element.matches("[type=password], [type=hidden]");
  const kept = [...element.attributes].filter(({ name }) => !isSecret(name) && !name.startsWith("data-v-"));
  return kept.slice(0, MAX_ATTRIBUTES).map(({ name, value }) => [name, cut(value, MAX_VALUE)]);
}

function looksOf(element: Element): Looks {
  const own = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
  return { tag: element.localName, attributes: attributesOf(element), text: squeeze(own.join("")).slice(0, MAX_VALUE) };
}

/** Its outline: what is deep or repeated is left out, so that the end of a large element is still there. */
function markupOf(node: Node, depth: number): string {
  if (node instanceof Text) return cut(node.data.replace(/\s+/g, " "), MAX_VALUE).replaceAll("<", "&lt;");
  if (!(node instanceof Element)) return "";
  const attributes = attributesOf(node).map(([name, value]) => ` ${name}="${value.replaceAll('"', "&quot;")}"`);
  const start = `<${node.localName}${attributes.join("")}>`;
  if (VOID_TAGS.test(node.localName)) return start;
  const isOpaque = node.matches("svg, script, style") || (depth === 0 && node.childElementCount > 0);
  const firstLeftOut = isOpaque ? node.firstChild : node.children[MAX_CHILDREN];
  let inside = "";
  for (const child of node.childNodes) {
    inside += child === firstLeftOut ? "…" : markupOf(child, depth - 1);
    if (child === firstLeftOut) break;
  }
  return `${start}${inside}</${node.localName}>`;
}
