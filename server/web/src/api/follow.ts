import { readSse } from "./sse.ts";

/** Two of the server's heartbeats, and some slack. */
const SILENCE_LIMIT_MS = 35_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

export interface Stream<Message> {
  /** Called for each connection, so that it can resume where the last one ended. */
  open(signal: AbortSignal): Promise<ReadableStream<Uint8Array> | null | undefined>;
  onMessage(message: Message): void;
  onReconnecting(reconnecting: boolean): void;
}

/**
 * Keeps a stream of JSON messages open until the returned function is called.
 * A hidden tab lets go of it, because HTTP/1.1 gives all tabs six connections between them.
 */
export function follow<Message>(stream: Stream<Message>): () => void {
  let connection: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  function disconnect() {
    clearTimeout(timer);
    connection?.abort();
  }

  function retry() {
    disconnect();
    // One drop that mends at once is not worth a mention.
    if (failures > 0) stream.onReconnecting(true);
    timer = setTimeout(connect, Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS));
  }

  function expectBytes() {
    clearTimeout(timer);
    timer = setTimeout(retry, SILENCE_LIMIT_MS);
  }

  async function connect() {
    disconnect();
    if (document.hidden) return;
    const { signal } = (connection = new AbortController());
    expectBytes();
    try {
      const body = await stream.open(signal);
      if (body && !signal.aborted) {
        failures = 0;
        stream.onReconnecting(false);
        await readSse(body, (data) => stream.onMessage(JSON.parse(data) as Message), expectBytes);
      }
    } catch {
      // However a stream ends, the remedy is the same.
    }
    if (!signal.aborted) retry();
  }

  document.addEventListener("visibilitychange", connect);
  window.addEventListener("online", connect);
  void connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    window.removeEventListener("online", connect);
    disconnect();
  };
}
