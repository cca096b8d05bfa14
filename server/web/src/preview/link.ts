import { createContext, use, useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { fromTree } from "../page/paths.ts";
import { type Box, type FromPage, LIMITS, type Subject, type ToPage } from "../page/protocol.ts";
import { createStore } from "../ui/store.ts";
import { readMessage } from "./messages.ts";
import { asRoute } from "./routes.ts";
import { arrive, canTraverse, push, routeOf, startTrail, type Trail, traverse } from "./trail.ts";

/** A page that has not answered by then has no script of ours: it is an image, plain text or another site. */
const GREETING_MS = 1500;

export interface PageError {
  text: string;
}

export interface PageState {
  trail: Trail;
  title: string;
  errors: PageError[];
  isLoading: boolean;
  /** Whether the page has Toyon's script, without which it can only be looked at. */
  isConnected: boolean;
  /** Rises with each load and each hot update. */
  version: number;
  outline: { boxes: Box[]; total: number } | undefined;
}

export type PageLink = ReturnType<typeof createLink>;

const BLANK = { title: "", errors: [], outline: undefined, isConnected: false };

/** The app's end of the conversation with a chat's page. It outlasts the frame, and so does the route. */
export function createLink(chatId: string) {
  const key = `toyon.route.${chatId}`;
  const trail = startTrail(asRoute(sessionStorage.getItem(key) ?? "") ?? "/");
  const store = createStore<PageState>({ ...BLANK, trail, isLoading: false, version: 0 });
  const change = (changes: Partial<PageState>) => store.set({ ...store.get(), ...changes });
  const route = () => routeOf(store.get().trail);
  const listeners = new Set<(message: FromPage) => void>();
  let frame: { element: HTMLIFrameElement; origin: string } | undefined;
  let greeting: ReturnType<typeof setTimeout> | undefined;

  const send = (message: ToPage) => frame?.element.contentWindow?.postMessage(message, frame.origin);

  function follow(next: Trail) {
    change({ trail: next });
    if (store.get().isConnected) send({ type: "go", route: route() });
    else frame?.element.contentWindow?.location.replace(frame.origin + route());
  }

  function goBy(by: number) {
    if (canTraverse(store.get().trail, by)) follow(traverse(store.get().trail, by));
  }

  function take(message: FromPage) {
    const state = store.get();
    switch (message.type) {
      case "hello":
        return change({ ...BLANK, isConnected: true, isLoading: true, version: state.version + 1 });
      case "updated":
        return change({ errors: [], version: state.version + 1 });
      case "pushing":
        return change({ trail: { ...state.trail, pushing: message.route ?? route() } });
      case "at":
        clearTimeout(greeting);
        return change({ trail: arrive(state.trail, message.route), isConnected: true });
      case "traverse":
        return goBy(message.by);
      case "title":
        return change({ title: message.title });
      case "unboxed":
        return change({ outline: undefined });
      case "boxes":
        return change({ outline: { boxes: message.boxes, total: message.total } });
      case "error": {
        const text = fromTree(message.text).trim();
        if (!text || state.errors.some((error) => error.text === text)) return;
        return change({ errors: [...state.errors, { text }].slice(-LIMITS.errors) });
      }
    }
  }

  function receive({ source, origin, data }: MessageEvent) {
    const message = frame && source === frame.element.contentWindow && origin === frame.origin && readMessage(data);
    if (!message) return;
    take(message);
    for (const listener of listeners) listener(message);
  }

  function onSilence() {
    const { trail } = store.get();
    change({ ...BLANK, trail: trail.pushing ? push(trail, trail.pushing) : trail });
  }

  function onLoad() {
    change({ isLoading: false });
    clearTimeout(greeting);
    greeting = setTimeout(onSilence, GREETING_MS);
    send({ type: "greet" });
  }

  function saveRoute() {
    try {
      sessionStorage.setItem(key, route());
    } catch {
      // Storage is full: the route still lasts until the app is reloaded.
    }
  }

  /** A `ref` for the frame. */
  function attach(element: HTMLIFrameElement) {
    frame = { element, origin: new URL(element.src).origin };
    change({ isLoading: true });
    element.addEventListener("load", onLoad);
    window.addEventListener("message", receive);
    window.addEventListener("pagehide", saveRoute);
    return () => {
      element.removeEventListener("load", onLoad);
      window.removeEventListener("message", receive);
      window.removeEventListener("pagehide", saveRoute);
      clearTimeout(greeting);
      saveRoute();
      frame = undefined;
      change({ ...BLANK, isLoading: false });
    };
  }

  return {
    store,
    route,
    origin: () => frame?.origin,
    attach,
    send,
    goBy,
    goTo: (to: string) => follow(push(store.get().trail, to)),
    clearErrors: () => change({ errors: [] }),
    /** With `reveal`, the page scrolls to it if none of it is in view. */
    outline: (subject: Subject | undefined, reveal = false) => send({ type: "outline", subject, reveal }),
    listen(listener: (message: FromPage) => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export const LinkContext = createContext<PageLink | null>(null);

export function useLink(): PageLink {
  const link = use(LinkContext);
  if (!link) throw new Error("useLink needs a preview above it");
  return link;
}

/** One part of the state, so that outlines that move every frame redraw nothing else. */
export function usePage<Key extends keyof PageState>(key: Key): PageState[Key] {
  const { store } = useLink();
  return useSyncExternalStore(store.subscribe, () => store.get()[key]);
}

export function usePageMessages(listener: (message: FromPage) => void) {
  const link = useLink();
  const onMessage = useEffectEvent(listener);
  useEffect(() => link.listen((message) => onMessage(message)), [link]);
}
