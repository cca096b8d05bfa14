import { follow, type Stream } from "../api/follow.ts";
import { openSocket } from "../api/socket.ts";
import { createStore } from "../ui/store.ts";

const down = new Set<object>();

/** Whether any stream is trying to get back to the server. */
export const reconnecting = createStore(false);

interface Source<Message> extends Pick<Stream<Message>, "onOpen" | "onMessage" | "lastsWhileHidden" | "quietFailures"> {
  /** Called for each connection, so that it can resume where the last one ended. */
  path(): string;
}

/** Follows a stream, and lets the whole app's hint speak for it. */
export function followWithHint<Message>(source: Source<Message>): () => void {
  function onReconnecting(isDown: boolean) {
    if (isDown) down.add(source);
    else down.delete(source);
    reconnecting.set(down.size > 0);
  }
  const stop = follow({ ...source, open: () => openSocket(source.path()), onReconnecting });
  return () => {
    stop();
    onReconnecting(false);
  };
}
