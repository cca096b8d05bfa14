import { createStore, type Store } from "./store.ts";

/** A preference that this browser keeps, and all its tabs share. */
export function createStored<T>(name: string, usual: T): Store<T> {
  const key = `toyon.${name}`;
  function read(): T {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? usual;
    } catch {
      return usual;
    }
  }
  const store = createStore(read());
  window.addEventListener("storage", (event) => event.key === key && store.set(read()));
  return {
    ...store,
    set(value) {
      store.set(value);
      try {
        localStorage.setItem(key, JSON.stringify(value));
      } catch {
        // Storage is full: the choice still lasts until a reload.
      }
    },
  };
}
