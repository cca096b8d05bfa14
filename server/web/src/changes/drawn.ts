import type { VirtualItem } from "@tanstack/react-virtual";
import type { Item } from "./items.ts";

/** An item that is in view or near it. */
export interface Drawn {
  item: Item;
  at: VirtualItem;
}

export type Measure = (element: Element | null) => void;

/** Splits a list wherever `keyOf` changes. */
export function runsOf<T>(list: T[], keyOf: (each: T) => unknown): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const each of list) {
    const run = runs.at(-1);
    if (run && keyOf(run[0]) === keyOf(each)) run.push(each);
    else runs.push([each]);
  }
  return runs;
}
