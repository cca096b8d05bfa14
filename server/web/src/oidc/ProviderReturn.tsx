import { navigate } from "wouter/use-browser-location";
import { anonymousApi, api, unwrap } from "../api/client.ts";
import { DeadEnd } from "../auth/Doorway.tsx";
import { endArrival, enter } from "../auth/link.ts";
import { Loading } from "../ui/Placeholder.tsx";
import { toast } from "../ui/toast.tsx";
import { useOnce } from "../ui/useOnce.ts";
import { takeVisit } from "./visit.ts";

async function finishVisit(query: string) {
  const visit = takeVisit();
  // Or somebody could send a link that signs its reader in to the sender's account.
  if (!visit) throw new Error("This sign-in did not begin in this tab. Start it again here.");
  const { provider, purpose, attempt, returnTo } = visit;
  navigate(returnTo, { replace: true });

  const { code, state, error, error_description } = Object.fromEntries(new URLSearchParams(query));
  if (!code || !state) {
    throw new Error(`${provider} did not sign you in (${error_description || error || "no reason given"}). Try again.`);
  }
  const body = { attempt, code, state };
  if (purpose === "connect") {
    await unwrap(api.POST("/api/v1/identities", { body }));
    toast(`You can now sign in with ${provider}`);
  } else {
    enter(await unwrap(anonymousApi.POST("/api/v1/sign-in/oidc", { body })));
  }
  endArrival();
}

export function ProviderReturn({ code: query }: { code: string }) {
  const { error } = useOnce(() => finishVisit(query));
  return error ? <DeadEnd title="That sign-in did not work" error={error} /> : <Loading />;
}
