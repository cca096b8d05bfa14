import { Trash2 } from "lucide-react";
import useSWR from "swr";
import type { GitCredential } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { confirm } from "../ui/confirm.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { attempt } from "../ui/toast.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { CredentialDialog } from "./CredentialDialog.tsx";
import { fetchCredentials, removeCredential } from "./requests.ts";

const nameOf = ({ shared, public_key }: GitCredential) =>
  `${shared ? "shared" : "your"} ${public_key ? "SSH key" : "token"}`;

export function CredentialSettings() {
  const { data: credentials, error, mutate } = useSWR<GitCredential[], Error>("git credentials", fetchCredentials);
  const isAdmin = useMe().role === "admin";
  const { content: adding, open, close } = useOverlay<"token" | "key">();

  async function remove({ id, address, shared, public_key }: GitCredential) {
    const title = `Remove the ${public_key ? "SSH key" : "token"} for ${address}?`;
    const text = `${shared ? "Everyone loses it. " : ""}This does not revoke it on the host.`;
    if (!(await confirm({ title, text, action: "Remove", danger: true }))) return;
    await removeCredential(id);
    await mutate();
  }

  return (
    <SettingGroup
      title="Git access"
      text="The server keeps these encrypted, out of agents’ reach. Your own come first."
    >
      <SettingProblem error={error} isLoading={!credentials} />
      {credentials?.map((credential) => {
        const { id, address, shared, public_key } = credential;
        const text = public_key
          ? `${shared ? "Shared" : "Your"} SSH key. Add this public half to the repository as a deploy key that may write.`
          : `${shared ? "Shared" : "Your"} token`;
        return (
          <Setting key={id} name={address} text={text}>
            {(isAdmin || !shared) && (
              <IconButton
                label={`Remove ${nameOf(credential)} for ${address}`}
                icon={<Trash2 />}
                onClick={() => attempt(() => remove(credential))}
              />
            )}
            {public_key && <Copyable label={`Copy the public key for ${address}`} text={public_key} />}
          </Setting>
        );
      })}
      <Setting name="Tokens and keys" text="For private repositories, pushes and pull requests.">
        <div className="button-row">
          <button type="button" className="button" onClick={() => open("token")}>
            Add a token
          </button>
          <button type="button" className="button" onClick={() => open("key")}>
            Make an SSH key
          </button>
        </div>
        {adding && <CredentialDialog kind={adding} onAdded={() => mutate()} onClose={close} />}
      </Setting>
    </SettingGroup>
  );
}
