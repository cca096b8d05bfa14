// Finds what a file, a token or a component draws on this page.
import { comesFrom, componentsAround } from "./frameworks/frameworks.ts";
import { isPageOf, isSameFile } from "./paths.ts";
import { type ComponentName, LIMITS, type Subject } from "./protocol.ts";
import { matching, pageSheets, type Rule, rulesIn } from "./styles.ts";

const MAX_ELEMENTS = 10_000;
const SLICE_MS = 12;

/** Lets the page run in between. */
async function* paced<T>(items: T[]) {
  let sliceStart = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    sliceStart = performance.now();
  }
}

const pageRules = () => [...pageSheets()].flatMap(({ rules }) => [...rulesIn(rules)]);
const pageElements = () => matching("body, body *").slice(0, MAX_ELEMENTS);

export async function elementsOf(subject: Subject): Promise<Element[]> {
  if (subject.kind === "token") return usersOfToken(subject.name);
  if (subject.kind === "component") return (await instancesOf(subject, await instancesByName())).flat();
  const sheets = [...pageSheets()].filter(({ path }) => path && isSameFile(path, subject.path));
  const loaded = sheets.flatMap(({ rules }) => [...rulesIn(rules)].map(({ selector }) => selector));
  // A bundler may have merged the sheet into another.
  if (subject.selectors) return styledBy(loaded.length > 0 ? loaded : subject.selectors);
  if (isPageOf(location.pathname, subject.path)) return [document.body];
  const drawn = await drawnBy(subject.path);
  return drawn.length > 0 ? drawn : styledBy(loaded);
}

/** A reset matches everything, which shows nothing. */
function styledBy(selectors: string[]) {
  const specific = selectors.filter((selector) => !/^\*\s*(,|$)/.test(selector));
  return [...new Set(specific.flatMap(matching))].filter((element) => element !== document.documentElement);
}

/** The outermost elements that are written in the file, or drawn by a component that it uses. */
async function drawnBy(path: string) {
  const found: Element[] = [];
  for await (const element of paced(pageElements())) {
    if (!found.at(-1)?.contains(element) && (await comesFrom(element, path))) found.push(element);
  }
  return found;
}

function usersOfToken(name: string) {
  const rules = pageRules();
  const split = (declarations: string) => declarations.split(";").map((text) => text.trim());
  const names = new Set([name]);
  const uses = (text: string) => [...text.matchAll(/var\(\s*(--[\w-]+)/g)].some(([, used = ""]) => names.has(used));
  // Other tokens may be made of it.
  const definitions = rules
    .flatMap(({ declarations }) => split(declarations))
    .filter((text) => /^--.*var\(/.test(text));
  for (let known = 0; known < names.size;) {
    known = names.size;
    for (const text of definitions.filter(uses)) names.add(text.slice(0, text.indexOf(":")));
  }
  const applies = (declarations: string) => split(declarations).some((text) => !text.startsWith("--") && uses(text));
  const inline = matching('[style*="var("]').filter((element) => applies(element.getAttribute("style") ?? ""));
  const selectors = rules.filter(({ declarations }) => applies(declarations)).map(({ selector }) => selector);
  return [...new Set([...styledBy(selectors), ...inline])];
}

/** For each name, the outermost elements of each instance. */
async function instancesByName() {
  const byName = new Map<string, Map<object, Element[]>>();
  for await (const element of paced(pageElements())) {
    for (const { name, id } of componentsAround(element)) {
      const instances = byName.get(name) ?? new Map<object, Element[]>();
      const roots = instances.get(id) ?? [];
      if (!roots.at(-1)?.contains(element)) roots.push(element);
      byName.set(name, instances.set(id, roots));
    }
  }
  return byName;
}

async function instancesOf({ name, path }: ComponentName, byName: Map<string, Map<object, Element[]>>) {
  const instances = [...(byName.get(name)?.values() ?? [])];
  if (!path) return instances;
  const fromFile: Element[][] = [];
  for await (const roots of paced(instances)) if (roots[0] && (await comesFrom(roots[0], path))) fromFile.push(roots);
  return fromFile;
}

function liveValue(name: string, rules: Rule[]) {
  const on = (element: Element | undefined) => element && getComputedStyle(element).getPropertyValue(name).trim();
  const declaring = () => rules.filter(({ declarations }) => declarations.includes(`${name}:`));
  const value = on(document.body) || on(declaring().flatMap(({ selector }) => matching(selector))[0]);
  return (value ?? "").slice(0, LIMITS.text);
}

export async function survey(tokens: string[], components: ComponentName[]) {
  const rules = tokens.length > 0 ? pageRules().filter(({ declarations }) => /(^|; )--/.test(declarations)) : [];
  const byName = components.length > 0 ? await instancesByName() : undefined;
  const instances = byName ? await Promise.all(components.map((component) => instancesOf(component, byName))) : [];
  return { values: tokens.map((name) => liveValue(name, rules)), counts: instances.map(({ length }) => length) };
}
