import { clear, createStore, delMany, get, set, update } from "idb-keyval";
import { token } from "../auth/token.ts";
import { statusOf } from "./client.ts";

/** A recent chat takes two: its details and its latest page. */
const MOST_ENTRIES = 80;
/** How long a server may keep somebody waiting for what this browser already has. */
const PATIENCE_MS = 4000;
/** The app cannot open without these, so they are never dropped to make room. */
const LASTING = ["me", "chats", "projects"];
const ORDER = "keys, oldest first";

const store = createStore("toyon-offline", "answers");

// Storage may be full or forbidden, and the app must work without it.
const ignore = () => undefined;

export const recall = <T>(key: string) => get<T>(key, store).catch(ignore);

export const forget = (key: string) => delMany([key], store).catch(ignore);

export async function remember(key: string, value: unknown) {
  // An answer may arrive after its reader has signed out.
  if (!token.get()) return;
  let evicted: string[] = [];
  function moveToEnd(keys: string[] = []) {
    const order = [...keys.filter((other) => other !== key), key].filter((each) => !LASTING.includes(each));
    evicted = order.slice(0, -MOST_ENTRIES);
    return order.slice(-MOST_ENTRIES);
  }
  await Promise.all([set(key, value, store), update(ORDER, moveToEnd, store)])
    .then(() => delMany(evicted, store))
    .catch(ignore);
}

/** What `fetcher` gives or, if the server cannot be reached, what it gave last time. */
export function remembered<T>(key: string, fetcher: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const fallBack = () => recall<T>(key).then((value) => value !== undefined && resolve(value));
    const timer = setTimeout(fallBack, PATIENCE_MS);
    fetcher()
      .then((value) => {
        resolve(value);
        void remember(key, value);
      })
      .catch(async (error: unknown) => {
        const status = statusOf(error);
        if (status === undefined) await fallBack();
        else if (status === 403 || status === 404) await forget(key);
        reject(error);
      })
      .finally(() => clearTimeout(timer));
  });
}

export const forgetEverything = () => clear(store).catch(ignore);

token.subscribe(() => token.get() || void forgetEverything());
