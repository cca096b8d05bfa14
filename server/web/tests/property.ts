import fc from "fast-check";

/** Runs are repeatable. Set SEED to explore others. */
export function check<T>(property: fc.IRawProperty<T>) {
  return fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 300 });
}

/** Cuts `items` at each of `cuts`, wrapped to its length. */
export function cutUp<T extends { length: number; slice(start: number, end?: number): T }>(
  items: T,
  cuts: number[],
): T[] {
  const starts = [0, ...cuts.map((cut) => cut % (items.length + 1)).sort((a, b) => a - b)];
  return starts.map((start, index) => items.slice(start, starts[index + 1]));
}
