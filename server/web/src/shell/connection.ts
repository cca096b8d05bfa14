import { follow, type Stream } from "../api/follow.ts";
import { createStore } from "../ui/store.ts";

const down = new Set<object>();

/** Whether any stream is trying to get back to the server. */
export const reconnecting = createStore(false);

/** Follows a stream, and lets the whole app's hint speak for it. */
export function followWithHint<Message>(stream: Omit<Stream<Message>, "onReconnecting">): () => void {
  function onReconnecting(isDown: boolean) {
    if (isDown) down.add(stream);
    else down.delete(stream);
    reconnecting.set(down.size > 0);
  }
  const stop = follow({ ...stream, onReconnecting });
  return () => {
    stop();
    onReconnecting(false);
  };
}
