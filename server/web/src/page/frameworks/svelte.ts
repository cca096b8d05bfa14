import { nameOfFile } from "../paths.ts";
import type { Framework } from "./frameworks.ts";

/** A block, or the use of a component. */
interface Enclosing {
  type: string;
  file: string;
  line: number;
  componentTag?: string;
  parent: Enclosing | null;
}

interface Meta {
  /** Only Svelte 4 has `char`, and there lines count from 0, after any preprocessor. */
  loc: { file: string; line: number; char?: number };
  /** From Svelte 5.35. */
  parent?: Enclosing | null;
}

const metaOf = (element: Element) => (element as { __svelte_meta?: Meta }).__svelte_meta;

function* uses(meta: Meta) {
  for (let at = meta.parent; at; at = at.parent) if (at.type === "component") yield at;
}

const written = (path: string, line: number, tag: string, exact: boolean) => ({
  path,
  line,
  tag,
  exact,
  component: nameOfFile(path),
});

/** For each file, the outermost element around this one that is written in it. */
function outermostByFile(inner: Element) {
  const found = new Map<string, Element>();
  for (let element: Element | null = inner; element; element = element.parentElement) {
    const file = metaOf(element)?.loc.file;
    if (file) found.set(file, element);
  }
  return found;
}

export const svelte: Framework = {
  knows: (element) => Boolean(metaOf(element)?.loc),

  *origins(element) {
    const meta = metaOf(element);
    if (!meta) return;
    const { file, line, char } = meta.loc;
    yield written(file, char === undefined ? line : line + 1, element.localName, char === undefined);
    for (const use of uses(meta)) yield written(use.file, use.line, use.componentTag ?? "", true);
  },

  *components(element) {
    const meta = metaOf(element);
    if (meta?.parent === undefined) {
      for (const [file, id] of outermostByFile(element)) yield { name: nameOfFile(file), id };
      return;
    }
    let rootFile = meta.loc.file;
    for (const use of uses(meta)) {
      yield { name: use.componentTag ?? "", id: use };
      rootFile = use.file;
    }
    yield { name: nameOfFile(rootFile), id: document };
  },
};
