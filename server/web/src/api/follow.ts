import { createParser } from "eventsource-parser";
import { createStore } from "../ui/store.ts";

/** Two of the server's heartbeats, and some slack. */
const SILENCE_LIMIT_MS = 35_000;
const OPENING_LIMIT_MS = 10_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

/** Whether the server stops when it is idle. Any request may then start it again, and a hidden tab must make none. */
export const stopsItself = createStore(false);
/** Whether this tab is hidden, and has lost such a server. */
export const resting = createStore(false);

export interface Stream<Message> {
  /** Called for each connection, so that it can resume where the last one ended. */
  open(): WebSocket;
  onOpen?(): void;
  onMessage(message: Message): void;
  onReconnecting(reconnecting: boolean): void;
  /** For what a hidden tab still shows, such as its title. It is opened afresh on return all the same. */
  lastsWhileHidden?: boolean;
  /** How many failures in a row are not worth a mention. One drop that mends at once never is. */
  quietFailures?: number;
}

/** Keeps a stream of JSON messages open until the returned function is called. */
export function follow<Message>(stream: Stream<Message>): () => void {
  const parser = createParser({ onEvent: ({ data }) => stream.onMessage(JSON.parse(data) as Message) });
  function open() {
    parser.reset();
    return stream.open();
  }
  return keepOpen<string>({ ...stream, open, onMessage: (text) => parser.feed(text) });
}

/**
 * Keeps a socket that sends heartbeats open until the returned function is called.
 * A hidden tab lets go of it: a phone would cut it without a word, and a new one is sure to work.
 */
export function keepOpen<Data>(stream: Stream<Data>): () => void {
  let hangUp: (() => void) | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  function disconnect() {
    clearTimeout(timer);
    hangUp?.();
    hangUp = undefined;
  }

  function retry() {
    disconnect();
    if (failures >= (stream.quietFailures ?? 1)) stream.onReconnecting(true);
    timer = setTimeout(connect, Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS));
  }

  function expectNewsWithin(ms: number) {
    clearTimeout(timer);
    timer = setTimeout(retry, ms);
  }

  function connect() {
    disconnect();
    if (document.hidden && !stream.lastsWhileHidden) return;
    if (document.hidden && stopsItself.get()) return resting.set(true);
    const socket = stream.open();
    const listening = new AbortController();
    const { signal } = listening;
    hangUp = () => {
      listening.abort();
      socket.close();
    };
    function onOpen() {
      failures = 0;
      expectNewsWithin(SILENCE_LIMIT_MS);
      stream.onReconnecting(false);
      stream.onOpen?.();
    }
    function onData({ data }: MessageEvent<Data>) {
      expectNewsWithin(SILENCE_LIMIT_MS);
      stream.onMessage(data);
    }
    socket.addEventListener("open", onOpen, { signal });
    socket.addEventListener("message", onData, { signal });
    socket.addEventListener("close", retry, { signal });
    expectNewsWithin(OPENING_LIMIT_MS);
  }

  function onVisibilityChange() {
    // What went wrong before says nothing of how things will be on return.
    failures = 0;
    stream.onReconnecting(false);
    resting.set(false);
    if (!(document.hidden && stream.lastsWhileHidden)) connect();
  }

  document.addEventListener("visibilitychange", onVisibilityChange);
  // When the network changes, the old socket may be dead without knowing it.
  window.addEventListener("online", connect);
  window.addEventListener("offline", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", onVisibilityChange);
    window.removeEventListener("online", connect);
    window.removeEventListener("offline", connect);
    disconnect();
  };
}
