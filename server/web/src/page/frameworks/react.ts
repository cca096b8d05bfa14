import type { Framework } from "./frameworks.ts";
import { addressOf, mayHaveMoved, moduleAt, originalPlace } from "./modules.ts";
import { type Frame, framesOf, isLibrary, placeOf } from "./stacks.ts";

interface Source {
  fileName: string;
  lineNumber: number;
  columnNumber: number;
}

type Type = string | { displayName?: string; name?: string; render?: Type; type?: Type } | null;

/** A fiber, or what React keeps of a server component. */
interface Node {
  type?: Type;
  return?: Node | null;
  alternate?: Node | null;
  memoizedProps?: unknown;
  _debugOwner?: Node | null;
  _debugInfo?: Node[] | null;
  /** Up to React 18. */
  _debugSource?: Source | null;
  /** From React 19. */
  _debugStack?: Error | null;
  name?: string;
  owner?: Node | null;
  debugStack?: Error | null;
}

const MAX_JSX_DEPTH = 4;

function fiberOf(element: Element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  return key ? (Reflect.get(element, key) as Node) : undefined;
}

const ownerOf = (node: Node) => node._debugOwner ?? node.owner ?? undefined;

function typeName(type: Type | undefined): string | undefined {
  if (!type || typeof type === "string") return type ?? undefined;
  return type.displayName || type.name || typeName(type.render ?? type.type);
}

const nameOf = (node: Node | undefined) => node?.name ?? typeName(node?.type);

/** Some versions of Vite's React plugin put lines before a file and then compile it. The source map allows for them. */
async function trueLine({ fileName, lineNumber, columnNumber }: Source) {
  const url = isLibrary(fileName) ? undefined : addressOf(fileName);
  const code = url ? (await moduleAt(url)).code : "";
  const at = code.search(new RegExp(`lineNumber: ${Number(lineNumber)},\\s*columnNumber: ${Number(columnNumber)}\\b`));
  const before = code.slice(0, at).split("\n");
  const original = url && at >= 0 ? await originalPlace(url, before.length, before.at(-1)?.length ?? 0) : undefined;
  return original?.column === columnNumber - 1
    ? { line: original.line, exact: true }
    : { line: lineNumber, exact: false };
}

function findJsx(value: unknown, props: unknown, depth: number): Node | undefined {
  if (!value || typeof value !== "object" || depth === 0) return undefined;
  if ("$$typeof" in value) return "props" in value && value.props === props ? (value as Node) : undefined;
  if (!Array.isArray(value) && depth < MAX_JSX_DEPTH) return undefined;
  for (const inner of Object.values(value)) {
    const found = findJsx(inner, props, depth - 1);
    if (found) return found;
  }
  return undefined;
}

/**
 * A fiber keeps the stack of the JSX that first made it, even when other JSX or a hot update has taken it over.
 * The JSX that it shows now is in the props of an ancestor, unless a component returned it.
 */
function freshStack(fiber: Node, props: unknown) {
  for (let up = fiber.return; up; up = up.return) {
    const found = [up, up.alternate].map((node) => findJsx(node?.memoizedProps, props, MAX_JSX_DEPTH)).find(Boolean);
    if (found || typeof up.type === "string") return found?._debugStack;
  }
  return undefined;
}

const callers = new WeakMap<Error, Frame | undefined>();

/** The first frame is React's own. */
function callerIn(stack: Error) {
  if (!callers.has(stack)) callers.set(stack, framesOf(stack)[1]);
  return callers.get(stack);
}

/** React gives up recording stacks after 10,000 elements in a second. */
const isUnrecorded = ({ stack = "" }: Error) => stack.includes("UnknownOwner");

/** A fiber and its alternate take turns, and only an element says which is current. */
function currentProps(node: Node, element: Element): unknown {
  if (typeof node.type !== "string") return node.alternate ? undefined : node.memoizedProps;
  return Reflect.get(element, Object.keys(element).find((name) => name.startsWith("__reactProps$")) ?? "");
}

const ids = new WeakMap<Node, Node>();

export const react: Framework = {
  knows: (element) => Boolean(fiberOf(element)),

  async *origins(element) {
    for (let node = fiberOf(element); node; node = ownerOf(node)) {
      const names = { tag: nameOf(node) ?? "", component: nameOf(ownerOf(node)) };
      if (node._debugSource) {
        // Either of the pair may be the one that was rendered last.
        const isOlder = node.alternate && node.alternate.memoizedProps === currentProps(node, element);
        const source = (isOlder && node.alternate?._debugSource) || node._debugSource;
        const { line, exact } = await trueLine(source);
        yield { ...names, path: source.fileName, line, exact };
        continue;
      }
      const props = node.alternate ? currentProps(node, element) : undefined;
      const fresh = props ? freshStack(node, props) : undefined;
      const stack = fresh ?? node._debugStack ?? node.debugStack;
      if (stack && isUnrecorded(stack)) return yield { ...names, path: "", line: undefined, exact: false };
      const frame = stack ? callerIn(stack) : undefined;
      if (!frame) continue;
      const exact = (Boolean(fresh) || !node.alternate) && !mayHaveMoved(frame.url);
      yield { ...names, ...(await placeOf(frame)), exact };
    }
  },

  async *files(element) {
    for (let node = fiberOf(element); node; node = ownerOf(node)) {
      const stack = node._debugStack ?? node.debugStack;
      const frame = stack ? callerIn(stack) : undefined;
      const path = node._debugSource?.fileName ?? (frame && (await placeOf(frame)).path);
      if (path) yield path;
    }
  },

  *components(element) {
    for (let node = fiberOf(element); node; node = node.return ?? undefined) {
      const name = typeof node.type === "string" ? undefined : nameOf(node);
      // `memo` has a fiber of its own, around the one that runs the function.
      const isWrapper = typeof node.type === "object" && node.type?.type;
      if (name && !isWrapper) {
        const id = ids.get(node) ?? (node.alternate && ids.get(node.alternate)) ?? node;
        ids.set(node, id);
        yield { name, id };
      }
      for (const info of node._debugInfo?.toReversed() ?? []) if (info.name) yield { name: info.name, id: info };
    }
  },
};
