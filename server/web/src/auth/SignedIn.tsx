import type { ReactNode } from "react";
import useSWR, { SWRConfig } from "swr";
import { api, unwrap } from "../api/client.ts";
import { remembered } from "../api/offline.ts";
import type { User } from "../api/types.ts";
import { passkeyOffer } from "../passkeys/offer.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { lazily } from "../ui/lazy.ts";
import { Loading, NotLoaded } from "../ui/Placeholder.tsx";
import { useStore } from "../ui/store.ts";
import { approval } from "./approval.ts";
import { arrival, signInLink } from "./link.ts";
import { Me } from "./me.ts";
import { handOverTo } from "./person.ts";
import { token } from "./token.ts";

const SignIn = lazily("SignIn", () => import("./SignIn.tsx"));
const Approve = lazily("Approve", () => import("../pairing/Approve.tsx"));
const PasskeyOffer = lazily("PasskeyOffer", () => import("../passkeys/PasskeyOffer.tsx"));
const ARRIVALS = {
  invite: lazily("Join", () => import("./Join.tsx")),
  pair: lazily("NewDevice", () => import("../pairing/NewDevice.tsx")),
  provider: lazily("ProviderReturn", () => import("../oidc/ProviderReturn.tsx")),
};

const RETRIES = { errorRetryInterval: 1000 };

async function fetchMe() {
  const me = await unwrap(api.GET("/api/v1/me"));
  await handOverTo(me.id);
  return me;
}

/** Shows its children to somebody who is signed in, and the sign-in page to anybody else. */
export function SignedIn({ children }: { children: ReactNode }) {
  const bearer = useStore(token);
  const link = useStore(signInLink);
  const arriving = useStore(arrival);
  if (arriving) {
    const Screen = ARRIVALS[arriving.way];
    return <Screen key={arriving.code} code={arriving.code} />;
  }
  if (bearer) return <Identified bearer={bearer}>{children}</Identified>;
  return link.pending ? <Loading /> : <SignIn linkError={link.error} />;
}

function Identified({ bearer, children }: { bearer: string; children: ReactNode }) {
  // A new token for the same person, from a link opened in another tab, must not restart the app.
  const { data: me, error } = useSWR<User, Error>(["me", bearer], () => remembered("me", fetchMe), {
    ...RETRIES,
    keepPreviousData: true,
  });
  const toApprove = useStore(approval);
  const offeredTo = useStore(passkeyOffer);
  if (!me) return error ? <NotLoaded title="Toyon could not be opened" error={error} /> : <Loading />;
  return (
    <SWRConfig value={RETRIES}>
      <Me value={me}>
        {offeredTo === me.id && !toApprove && (
          <Boundary fallback={null}>
            <PasskeyOffer />
          </Boundary>
        )}
        {toApprove ? <Approve key={toApprove} id={toApprove} /> : children}
      </Me>
    </SWRConfig>
  );
}
