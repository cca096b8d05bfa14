import { originalPlace } from "./modules.ts";

export interface Frame {
  url: string;
  line: number;
  column: number;
}

export interface Place {
  path: string;
  line: number | undefined;
}

/** Chromium's `at name (url:1:2)` and `at url:1:2`, and the others' `name@url:1:2`. */
const FRAME = /^(?:\s+at (?:.*? \()?|[^@]*@)([a-z][\w-]*:\/\/.*):(\d+):(\d+)\)?$/;

export const isLibrary = (path: string) => /node_modules|\/@vite\/|\/@react-refresh|\/\.svelte-kit\//.test(path);

export const framesOf = ({ stack = "" }: Error): Frame[] =>
  stack.split("\n").flatMap((text) => {
    const [, url, line, column] = FRAME.exec(text.replace("at async ", "at ")) ?? [];
    return url ? { url, line: Number(line), column: Number(column) } : [];
  });

/** The file behind a script's address, or a source map's name for it. */
export const pathOf = (url: string) =>
  unescaped(url.replace(/[?#].*/, ""))
    .replace(/^(webpack|turbopack).*?(\/\.\/|\[project\]\/)/, "")
    .replace(/^.*?(file|https?):\/\/[^/]*(\/@fs)?/, "");

function unescaped(escaped: string) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    return escaped;
  }
}

/** Without a source map, a line of the script says nothing of the source's. */
export async function placeOf({ url, line, column }: Frame): Promise<Place> {
  // Turbopack evaluates a hot update under its chunk's address, whose map is not the update's.
  const updated = /\?id=(\[project\]\/.*?)[ +]\[/.exec(unescaped(unescaped(url)))?.[1];
  if (updated) return { path: pathOf(`turbopack:${updated}`), line: undefined };
  const original = isLibrary(url) ? undefined : await originalPlace(url, line, column - 1);
  return { path: pathOf(original?.source ?? url), line: original?.line };
}
