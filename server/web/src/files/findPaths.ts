import fuzzysort, { type Snapshot } from "fuzzysort";

const MOST_FOUND = 200;

const snapshots = new WeakMap<string[], Snapshot>();

/** The paths that `text` loosely spells, the best first. */
export function findPaths(text: string, paths: string[]): string[] {
  const snapshot = snapshots.get(paths) ?? fuzzysort.snapshot(paths);
  snapshots.set(paths, snapshot);
  return fuzzysort.go(text, snapshot, { limit: MOST_FOUND, threshold: 0 }).map(({ target }) => target);
}
