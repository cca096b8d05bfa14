import createClient from "openapi-fetch";
import { forgetToken, token, wasRevoked } from "../auth/token.ts";
import type { paths } from "./schema.d.ts";

/** For signing in, where a 401 says nothing about the token that is held. */
export const anonymousApi = createClient<paths>();

export const api = createClient<paths>();
api.use({
  onRequest: ({ request }) => void request.headers.set("Authorization", `Bearer ${token.get()}`),
  onResponse({ request, response }) {
    // The token may have been replaced while the request was out.
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${token.get()}`) {
      wasRevoked.set(true);
      forgetToken();
    }
  },
});

/** The options that address one chat. */
export const inChat = (id: string) => ({ params: { path: { id } } });

/** A request that failed. Its message is written for people. */
export class ApiError extends Error {
  /** Undefined if Toyon itself did not answer. */
  readonly status: number | undefined;

  constructor(message: string, status?: number, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : undefined);

/** Resolves to the body, or throws an `ApiError`. */
export async function unwrap<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    const advice = navigator.onLine ? "Toyon did not answer. Check that it is running" : "You are offline. Reconnect";
    throw new ApiError(`${advice}, then try again.`, undefined, { cause });
  });
  if (response.ok) return data as T;
  if (error instanceof Object && "error" in error && typeof error.error === "string") {
    throw new ApiError(error.error, response.status);
  }
  // Not Toyon's own words: a proxy in front of it answered.
  throw new ApiError(`The server answered with status ${response.status}. Try again in a moment.`);
}
