import { originalPlace } from "./modules.ts";

export interface Frame {
  name: string;
  url: string;
  line: number;
  column: number;
}

export interface Place {
  path: string;
  line: number | undefined;
}

/** Chromium's `at name (url:1:2)` and `at url:1:2`, and the others' `name@url:1:2`. */
const FRAME = /^(?:\s+at (?:(.*?) \()?|([^@]*)@)([a-z][\w-]*:\/\/.*):(\d+):(\d+)\)?$/;

export const isLibrary = (path: string) => /node_modules|\/@vite\/|\/@react-refresh|\/\.svelte-kit\//.test(path);

export const framesOf = ({ stack = "" }: Error): Frame[] =>
  stack.split("\n").flatMap((text) => {
    const [, name, otherName, url, line, column] = FRAME.exec(text.replace("at async ", "at ")) ?? [];
    return url ? { name: name ?? otherName ?? "", url, line: Number(line), column: Number(column) } : [];
  });

/** The file behind a script's address, or a source map's name for it. */
export function pathOf(url: string) {
  const path = url.replace(/[?#].*/, "").replace(/%[\da-f]{2}(%[\da-f]{2})*/gi, decode);
  return path
    .replace(/^(webpack|turbopack).*?(\/\.\/|\[project\]\/)/, "")
    .replace(/^.*?(file|https?):\/\/[^/]*(\/@fs)?/, "");
}

function decode(escaped: string) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    return escaped;
  }
}

/** Without a source map, a line of the script says nothing of the source's. */
export async function placeOf({ url, line, column }: Frame): Promise<Place> {
  const original = isLibrary(url) ? undefined : await originalPlace(url, line, column - 1);
  return { path: pathOf(original?.source ?? url), line: original?.line };
}
