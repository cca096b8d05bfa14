import { useState } from "react";
import { FormDialog } from "../ui/FormDialog.tsx";
import { LONGEST_NAME, type Server, toServer } from "./list.ts";
import { keepServer } from "./servers.ts";

/** Renames `server`, or adds one. */
export function ServerDialog({ server, onClose }: { server?: Server; onClose: () => void }) {
  const [address, setAddress] = useState(server?.origin ?? "");
  const [name, setName] = useState(server?.name ?? "");

  function save() {
    const next = toServer(address, name);
    if (!next) throw new Error("That is not a server's address. Give one that starts with https:// or http://.");
    keepServer(next);
  }

  return (
    <FormDialog
      title={server ? `Rename ${server.origin}` : "Add a server"}
      action={server ? "Rename" : "Add"}
      isComplete={Boolean(address.trim())}
      onSubmit={save}
      onClose={onClose}
    >
      {!server && (
        <label>
          Address
          <input
            className="field"
            inputMode="url"
            placeholder="https://toyon.example.com"
            autoCapitalize="off"
            spellCheck={false}
            value={address}
            onChange={(event) => setAddress(event.target.value)}
          />
        </label>
      )}
      <label>
        Name
        <input
          className="field"
          placeholder="Optional"
          maxLength={LONGEST_NAME}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </label>
    </FormDialog>
  );
}
