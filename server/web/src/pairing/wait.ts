import { anonymousApi, statusOf, unwrap } from "../api/client.ts";

/** The server answers within 25 seconds. */
const SILENCE_LIMIT_MS = 35_000;
const RETRY_MS = 1000;

/** Asks once. It gives up as the screen is unlocked: the connection may have died meanwhile without a word. */
function ask(attempt: string, stopped: AbortSignal) {
  const asking = new AbortController();
  const { signal } = asking;
  const giveUp = () => asking.abort();
  const timer = setTimeout(giveUp, SILENCE_LIMIT_MS);
  stopped.addEventListener("abort", giveUp, { signal });
  window.addEventListener("online", giveUp, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || giveUp(), { signal });
  return anonymousApi.POST("/api/v1/sign-in/pairing/wait", { body: { attempt }, signal }).finally(() => {
    clearTimeout(timer);
    giveUp();
  });
}

/** Resolves once the other device confirms, or to nothing once `stopped`. Rejects if the pairing is over. */
export async function waitForConfirmation(attempt: string, stopped: AbortSignal) {
  while (!stopped.aborted) {
    const answer = ask(attempt, stopped);
    try {
      const { signed_in } = await unwrap(answer);
      if (signed_in) return signed_in;
    } catch (error) {
      const status = statusOf(error);
      if (status && status < 500 && status !== 429) throw error;
      const seconds = status && Number((await answer).response.headers.get("Retry-After"));
      await new Promise((resolve) => setTimeout(resolve, seconds ? seconds * 1000 : RETRY_MS));
    }
  }
}
