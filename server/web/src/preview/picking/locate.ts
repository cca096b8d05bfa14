import { api, unwrap } from "../../api/client.ts";
import { fetchFiles } from "../../files/useFileList.ts";
import { isPageOf, isSameFile } from "../../page/paths.ts";
import type { Looks, Origin, Picked } from "../../page/protocol.ts";
import { readText } from "../requests.ts";
import { candidatesIn, clearBest } from "./rank.ts";

export interface Place {
  path: string;
  line?: number;
}

const MOST_TERMS = 6;
const MOST_FILES = 8;
/** The score that a tag needs in the file that the framework named, and in any other. */
const NOT_REFUTED = -2;
const CONVINCING = 4;
const NOT_SOURCE =
  /\.(md|txt|json|lock|ya?ml|s?css|less|map|snap)$|\.(min|test|spec|stories)\.|(^|\/)(dist|build|tests?|__tests__|node_modules)\//;

/** Where an element is written. The page's word is checked against the chat's files, and a doubt gives no answer. */
export async function locate(chatId: string, picked: Picked, route: string): Promise<Place | undefined> {
  const named = picked.origin && (await inNamedFile(chatId, picked, picked.origin));
  return named ?? search(chatId, { ...picked, origin: undefined }, route);
}

async function inNamedFile(chatId: string, picked: Picked, origin: Origin): Promise<Place | undefined> {
  const paths = (await fetchFiles(chatId)).paths.filter((path) => isSameFile(origin.path, path)).slice(0, MOST_FILES);
  const files = await Promise.all(paths.map(async (path) => ({ path, source: await readText(chatId, path) })));
  const only = files.length === 1 ? files[0] : undefined;
  if (only && origin.exact && origin.line && /[<(]/.test(only.source.split("\n")[origin.line - 1] ?? "")) {
    return { path: only.path, line: origin.line };
  }
  const candidates = files.flatMap(({ path, source }) => candidatesIn(path, source, picked));
  // An outdated stack can lead to another file of the same bundle.
  const isSure = only && (candidates.length > 0 || !origin.line);
  return clearBest(candidates, NOT_REFUTED) ?? (isSure ? { path: only.path } : undefined);
}

const longest = (texts: string[]) => texts.toSorted((a, b) => b.length - a.length)[0] ?? "";

/** What is likely to be spelled the same in the source, the most telling first. */
function termsOf({ text, attributes }: Looks) {
  const valueOf = (name: string) => attributes.find(([other]) => other === name)?.[1] ?? "";
  const start = longest(text.split(/[^\p{L} ]/u))
    .trim()
    .split(" ")
    .slice(0, 4)
    .join(" ");
  const others = ["data-testid", "name", "alt", "placeholder", "aria-label", "href"].map(valueOf);
  const terms = [valueOf("id"), start, longest(valueOf("class").split(" ")), ...others];
  return terms.filter((term) => term.length >= 2).map((term) => [...term].slice(0, 100).join(""));
}

async function filesWith(id: string, q: string) {
  const { matches } = await unwrap(
    api.GET("/api/v1/chats/{id}/grep", { params: { path: { id }, query: { q, case: true } } }),
  );
  return new Set(matches.map(({ path }) => path).filter((path) => !NOT_SOURCE.test(path)));
}

async function search(chatId: string, picked: Picked, route: string) {
  const terms = [...new Set([picked.looks, ...picked.ancestors].flatMap(termsOf))].slice(0, MOST_TERMS);
  // A rare term says more than a common one.
  const weights = new Map<string, number>();
  for (const paths of await Promise.all(terms.map((term) => filesWith(chatId, term)))) {
    for (const path of paths) weights.set(path, (weights.get(path) ?? 0) + 1 / paths.size);
  }
  const bonus = (path: string) => (isPageOf(route, path) ? 2 : 0);
  const weightOf = (path: string) => (weights.get(path) ?? 0) + bonus(path);
  const paths = [...weights.keys()].sort((a, b) => weightOf(b) - weightOf(a));

  const read = paths.slice(0, MOST_FILES).map(async (path) => candidatesIn(path, await readText(chatId, path), picked));
  const candidates = (await Promise.all(read))
    .flat()
    .map((each) => ({ ...each, score: each.score + bonus(each.path) }));
  const best = clearBest(candidates, CONVINCING);
  const unread = paths[MOST_FILES];
  return best && (!unread || weightOf(unread) < weightOf(best.path)) ? best : undefined;
}
