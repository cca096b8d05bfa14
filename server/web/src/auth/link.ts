import { navigate } from "wouter/use-browser-location";
import { anonymousApi, unwrap } from "../api/client.ts";
import { newChatPath } from "../new-chat/path.ts";
import { createStore } from "../ui/store.ts";
import { keepApproval } from "./approval.ts";
import { isSomebodyElses } from "./person.ts";
import { keepToken, token } from "./token.ts";

const PROVIDER_RETURN = "/sign-in/oidc";

export const signInLink = createStore<{ pending?: boolean; error?: Error }>({});

/** A way in that has a screen of its own. The code of a return from the provider is its whole query. */
export const arrival = createStore<{ way: "invite" | "pair" | "provider"; code: string } | undefined>(undefined);

export const endArrival = () => arrival.set(undefined);

/**
 * Links look like `/#code=CODE&project=ID&agent=ID`, `/#invite=CODE`, `/#pair=CODE` and `/#approve=ID`.
 * One that opens in a running app changes only the fragment.
 */
export function followSignInLinks() {
  if (location.pathname === PROVIDER_RETURN) {
    arrival.set({ way: "provider", code: location.search });
    navigate("/", { replace: true });
  }
  window.addEventListener("hashchange", redeem);
  void redeem();
}

/** What the fragment of a link holds, if it is one of those above. */
export function readLink(link: string): Record<string, string | undefined> | undefined {
  const parts = Object.fromEntries(new URLSearchParams(link.split("#")[1]));
  return parts.code || parts.invite || parts.pair || parts.approve ? parts : undefined;
}

export async function openLink({ code, invite, pair, approve }: Record<string, string | undefined>) {
  endArrival();
  if (code) enter(await unwrap(anonymousApi.POST("/api/v1/sign-in", { body: { code } })));
  else if (invite) arrival.set({ way: "invite", code: invite });
  else if (pair) arrival.set({ way: "pair", code: pair });
  else if (approve) keepApproval(approve);
}

/** Keeps a new token, unless the person chooses to stay who they are. Returns whether it did. */
export function enter(signedIn: { id: string; name: string; token: string }) {
  // Anybody can send a link, and what is typed from then on would go to their account.
  const switches = token.get() && isSomebodyElses(signedIn.id);
  const question = `This link signs you in as ${signedIn.name}, and drops your unsaved edits here. Switch?`;
  if (switches && !confirm(question)) return false;
  keepToken(signedIn.token);
  return true;
}

async function redeem() {
  const link = readLink(location.hash);
  if (!link) return;
  const { project, agent } = link;
  // First of all, so that the code stays out of the history.
  // A link to a chat stays there.
  const leadsToForm = location.pathname === "/" && (project || agent);
  navigate(leadsToForm ? newChatPath({ project, agent }) : location.pathname, { replace: true });
  signInLink.set({ pending: true });
  try {
    await openLink(link);
    signInLink.set({});
  } catch (error) {
    // A used link is no news to somebody who is signed in.
    signInLink.set(token.get() ? {} : { error: error as Error });
  }
}
