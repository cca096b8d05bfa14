import { useId, useState } from "react";
import { useMe } from "../auth/me.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { SecretField, UNREMEMBERED } from "../ui/SecretField.tsx";
import { addCredential } from "./requests.ts";

interface Props {
  kind: "token" | "key";
  onAdded: () => Promise<unknown>;
  onClose: () => void;
}

export function CredentialDialog({ kind, onAdded, onClose }: Props) {
  const isAdmin = useMe().role === "admin";
  const isToken = kind === "token";
  const [address, setAddress] = useState("");
  const [token, setToken] = useState("");
  const [username, setUsername] = useState("");
  const [shared, setShared] = useState(false);
  const tokenField = useId();
  const secret = isToken && { token, username: username.trim() || undefined };
  return (
    <FormDialog
      title={isToken ? "Add a git token" : "Make an SSH key"}
      action={isToken ? "Add" : "Make the key"}
      isComplete={address.trim() !== "" && (!isToken || token.trim() !== "")}
      onSubmit={() => addCredential({ address, shared, ...secret }).then(onAdded)}
      onClose={onClose}
    >
      <p>
        {isToken ? "For HTTPS remotes and pull requests." : "Its private half never leaves the server."} It replaces an
        earlier one for the same address.
      </p>
      <label>
        Host or repository
        <input
          {...UNREMEMBERED}
          className="field"
          inputMode="url"
          placeholder={isToken ? "github.com" : "git@github.com:owner/name.git"}
          value={address}
          onChange={({ target }) => setAddress(target.value)}
        />
      </label>
      {isToken && (
        <>
          <label htmlFor={tokenField}>
            Token
            <SecretField id={tokenField} value={token} onChange={({ target }) => setToken(target.value)} />
          </label>
          <label>
            User name
            <input
              {...UNREMEMBERED}
              className="field"
              placeholder="Optional: few hosts want one"
              value={username}
              onChange={({ target }) => setUsername(target.value)}
            />
          </label>
        </>
      )}
      {isAdmin && (
        <label className="tick">
          <input type="checkbox" checked={shared} onChange={({ target }) => setShared(target.checked)} />
          Share with everyone on this server
        </label>
      )}
    </FormDialog>
  );
}
