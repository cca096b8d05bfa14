import { navigate } from "wouter/use-browser-location";
import { anonymousApi, unwrap } from "../api/client.ts";
import { newChatPath } from "../new-chat/path.ts";
import { createStore } from "../ui/store.ts";
import { isSomebodyElses } from "./person.ts";
import { keepToken, token } from "./token.ts";

export const signInLink = createStore<{ pending?: boolean; error?: Error }>({});

/** Links look like `/#code=CODE&project=ID&agent=ID`. One that opens in a running app changes only the fragment. */
export function followSignInLinks() {
  window.addEventListener("hashchange", redeem);
  void redeem();
}

export async function signInWithCode(code: string) {
  const signedIn = await unwrap(anonymousApi.POST("/api/v1/sign-in", { body: { code } }));
  // Anybody can send a link, and what is typed from then on would go to their account.
  const switches = token.get() && isSomebodyElses(signedIn.id);
  const question = `This link signs you in as ${signedIn.name}, and drops your unsaved edits here. Switch?`;
  if (!switches || confirm(question)) keepToken(signedIn.token);
}

async function redeem() {
  const { code, project, agent } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!code) return;
  // First of all, so that the code stays out of the history.
  // A link to a chat stays there.
  const leadsToForm = location.pathname === "/" && (project || agent);
  navigate(leadsToForm ? newChatPath({ project, agent }) : location.pathname, { replace: true });
  signInLink.set({ pending: true });
  try {
    await signInWithCode(code);
    signInLink.set({});
  } catch (error) {
    // A used link is no news to somebody who is signed in.
    signInLink.set(token.get() ? {} : { error: error as Error });
  }
}
