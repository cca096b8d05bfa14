// Edits that are not saved yet. They are kept in IndexedDB, because a file can be larger than all of localStorage.

import { clear, createStore as createDatabase, del, entries, set } from "idb-keyval";
import { useEffect, useMemo, useSyncExternalStore } from "react";
import { createStore, useStore } from "../../ui/store.ts";
import { toastError } from "../../ui/toast.tsx";

export interface Unsaved {
  /** The file as it was when the edit began. */
  base: string;
  text: string;
}

const database = createDatabase("toyon-unsaved", "edits");
const edits = createStore<ReadonlyMap<string, Unsaved>>(new Map());
const isLoaded = createStore(false);
const keyOf = (chatId: string, path: string) => `${chatId}/${path}`;

let loading: Promise<void> | undefined;

async function load() {
  edits.set(new Map(await entries<string, Unsaved>(database).catch(() => [])));
  isLoaded.set(true);
}

/** The database is read when a view first needs it. */
const useLoading = () => useEffect(() => void (loading ??= load()), []);

export function forgetUnsaved() {
  edits.set(new Map());
  return clear(database).catch(() => {});
}

export const readUnsaved = (chatId: string, path: string) => edits.get().get(keyOf(chatId, path));

export function useUnsaved(chatId: string, path: string) {
  useLoading();
  return { unsaved: useStore(edits).get(keyOf(chatId, path)), isLoaded: useStore(isLoaded) };
}

export function useUnsavedPaths(chatId: string): ReadonlySet<string> {
  useLoading();
  // As one string, so that typing does not draw the tree again.
  const keys = useSyncExternalStore(edits.subscribe, () => [...edits.get().keys()].join("\0"));
  const prefix = keyOf(chatId, "");
  return useMemo(
    () => new Set(keys.split("\0").flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []))),
    [keys, prefix],
  );
}

let hasWarned = false;

/** An edit that changes nothing is dropped. */
export function keepUnsaved(chatId: string, path: string, edit: Unsaved | undefined) {
  const [key, next] = [keyOf(chatId, path), new Map(edits.get())];
  const isKept = edit && edit.text !== edit.base;
  if (isKept) next.set(key, edit);
  else next.delete(key);
  edits.set(next);
  (isKept ? set(key, edit, database) : del(key, database)).catch(() => {
    if (!hasWarned) toastError("This browser cannot store unsaved edits. Save them before you reload.");
    hasWarned = true;
  });
}
