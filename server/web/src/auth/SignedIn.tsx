import type { ReactNode } from "react";
import useSWR, { SWRConfig } from "swr";
import { api, unwrap } from "../api/client.ts";
import { remembered } from "../api/offline.ts";
import type { User } from "../api/types.ts";
import { Loading, NotLoaded } from "../ui/Placeholder.tsx";
import { useStore } from "../ui/store.ts";
import { signInLink } from "./link.ts";
import { Me } from "./me.ts";
import { handOverTo } from "./person.ts";
import { SignIn } from "./SignIn.tsx";
import { token } from "./token.ts";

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
  if (bearer) return <Identified bearer={bearer}>{children}</Identified>;
  return link.pending ? <Loading /> : <SignIn linkError={link.error} />;
}

function Identified({ bearer, children }: { bearer: string; children: ReactNode }) {
  // A new token for the same person, from a link opened in another tab, must not restart the app.
  const { data: me, error } = useSWR<User, Error>(["me", bearer], () => remembered("me", fetchMe), {
    ...RETRIES,
    keepPreviousData: true,
  });
  if (!me) return error ? <NotLoaded title="Toyon could not be opened" error={error} /> : <Loading />;
  return (
    <SWRConfig value={RETRIES}>
      <Me value={me}>{children}</Me>
    </SWRConfig>
  );
}
