import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { TokenRow } from "../devices/TokenRow.tsx";
import { byUse, type Token } from "../devices/tokens.ts";
import { SettingProblem } from "../settings/Setting.tsx";
import { Dialog, DoneRow } from "../ui/Dialog.tsx";
import { forUser, type UserDetail } from "./users.ts";
import "./people.css";

export function DevicesDialog({ user, onClose }: { user: UserDetail; onClose: () => void }) {
  const {
    data: tokens,
    error,
    mutate,
  } = useSWR<Token[], Error>(["tokens", user.id], () => unwrap(api.GET("/api/v1/users/{id}/tokens", forUser(user))));
  return (
    <Dialog title={`Devices and tokens of ${user.name}`} onClose={onClose} light>
      {tokens?.length === 0 && <p>They are signed in nowhere. A sign-in link lets them back in.</p>}
      <div className="their-devices">
        <SettingProblem error={error} isLoading={!tokens} />
        {tokens?.toSorted(byUse).map((token) => (
          <TokenRow key={token.id} token={token} onRevoked={mutate} />
        ))}
      </div>
      <DoneRow focused onClose={onClose} />
    </Dialog>
  );
}
