import { anonymousApi, api, unwrap } from "../api/client.ts";
import { enter } from "../auth/link.ts";
import { passkeyOffer } from "./offer.ts";

const IP_ADDRESS = /^[\d.]+$|^\[/;

/** Browsers offer them only in a secure context, and only to a host with a name. */
export const canUsePasskeys =
  "PublicKeyCredential" in window &&
  "parseRequestOptionsFromJSON" in PublicKeyCredential &&
  !IP_ADDRESS.test(location.hostname);

export function offerPasskey(user: string) {
  if (canUsePasskeys) passkeyOffer.set(user);
}

/** The browser's own errors are written for programmers. */
async function answerOf(prompt: Promise<Credential | null>, ifDeclined: string) {
  const credential = await prompt.catch((cause: Error) => {
    if (cause.name === "NotAllowedError") return null;
    if (cause.name === "InvalidStateError") throw new Error("This device already has your passkey.", { cause });
    throw new Error(`This browser could not use a passkey here. ${cause.message}`, { cause });
  });
  if (!(credential instanceof PublicKeyCredential)) throw new Error(ifDeclined);
  return credential.toJSON() as Record<string, never>;
}

export async function addPasskey() {
  const { attempt, options } = await unwrap(api.POST("/api/v1/passkey-challenges"));
  const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(
    options as unknown as PublicKeyCredentialCreationOptionsJSON,
  );
  const declined = "No passkey was made: it was cancelled, or this device has no screen lock.";
  const credential = await answerOf(navigator.credentials.create({ publicKey }), declined);
  await unwrap(api.POST("/api/v1/passkeys", { body: { attempt, credential } }));
  passkeyOffer.set("");
}

export async function signInWithPasskey() {
  const { attempt, options } = await unwrap(anonymousApi.POST("/api/v1/sign-in/passkey-challenges"));
  const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(
    options as unknown as PublicKeyCredentialRequestOptionsJSON,
  );
  const declined = "No passkey was chosen. Try again, or sign in another way.";
  const credential = await answerOf(navigator.credentials.get({ publicKey }), declined);
  enter(await unwrap(anonymousApi.POST("/api/v1/sign-in/passkey", { body: { attempt, credential } })));
}
