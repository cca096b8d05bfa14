// What the development builds of React, Vue and Svelte leave on the elements that they draw.
import { isSameFile } from "../paths.ts";
import type { Origin } from "../protocol.ts";
import { react } from "./react.ts";
import { isLibrary } from "./stacks.ts";
import { svelte } from "./svelte.ts";
import { vue } from "./vue.ts";

export interface Instance {
  name: string;
  /** The same for all the elements of one instance. */
  id: object;
}

export interface Framework {
  knows(element: Element): boolean;
  /** Where the element is written, then where that component is used, and so on. `inner` is what was asked about. */
  origins(element: Element, inner: Element): Iterable<Origin> | AsyncIterable<Origin>;
  /** The files of its origins, if they can be had for less. They are asked of every element of a page. */
  files?(element: Element): AsyncIterable<string>;
  /** Nearest first. */
  components(element: Element): Iterable<Instance>;
}

/** Markup that was inserted as a string belongs to whatever holds it. */
function nearestKnown(inner: Element) {
  for (let element: Element | null = inner; element; element = element.parentElement) {
    for (const framework of [react, vue, svelte]) if (framework.knows(element)) return { framework, element };
  }
  return undefined;
}

/** Only those in the project's own code, nearest first. */
export async function* originsOf(inner: Element): AsyncGenerator<Origin, undefined> {
  const known = nearestKnown(inner);
  for await (const origin of known?.framework.origins(known.element, inner) ?? []) {
    if (!isLibrary(origin.path)) yield origin;
  }
}

/** Whether the element is written in that file, or drawn by a component that the file uses. */
export async function comesFrom(inner: Element, path: string) {
  const known = nearestKnown(inner);
  const files = known?.framework.files?.(known.element);
  for await (const file of files ?? originsOf(inner)) {
    if (isSameFile(typeof file === "string" ? file : file.path, path)) return true;
  }
  return false;
}

export function componentsAround(inner: Element): Instance[] {
  const known = nearestKnown(inner);
  return [...(known?.framework.components(known.element) ?? [])];
}
