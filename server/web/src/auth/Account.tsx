import { LogOut } from "lucide-react";
import { api, unwrap } from "../api/client.ts";
import { forgetDrafts } from "../composer/drafts.ts";
import { useMe } from "./me.ts";
import { forgetToken } from "./token.ts";
import "./auth.css";

async function signOut() {
  // This browser forgets the token even if the server cannot be told to revoke it.
  await unwrap(api.POST("/api/v1/sign-out", { signal: AbortSignal.timeout(3000) })).catch(() => {});
  forgetDrafts();
  forgetToken();
}

export function Account() {
  const me = useMe();
  return (
    <div className="account">
      <span className="avatar" aria-hidden>
        {Array.from(me.name)[0]}
      </span>
      <span className="truncate">{me.name}</span>
      <span className="account-role">{me.role}</span>
      <button type="button" className="icon-button" aria-label="Sign out" title="Sign out" onClick={signOut}>
        <LogOut />
      </button>
    </div>
  );
}
