import { useState } from "react";
import { api, unwrap } from "../api/client.ts";
import type { Access, Project } from "../api/types.ts";
import { ChoiceList } from "../ui/ChoiceList.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { WithCode } from "../ui/WithCode.tsx";

export const ACCESS_NAMES: Record<Access, string> = { public: "Public", allowlist: "Allowlist", none: "None" };

const MEANINGS: [Access, string][] = [
  ["public", "The public internet, if the server allows it, and the entries below."],
  ["allowlist", "The entries below, package registries and the server’s own list. No web search by the model."],
  ["none", "Nothing. The agent still reaches its model, without web search."],
];

interface Props {
  project: Project;
  onSaved: () => Promise<unknown>;
  onClose: () => void;
}

export function OutboundDialog({ project: { id, name, outbound }, onSaved, onClose }: Props) {
  // Until a field is edited it follows the server, where a chat may have added an entry.
  const [edited, setEdited] = useState<{ access?: Access; entries?: string }>({});
  const { access = outbound.access, entries = outbound.allow.join("\n") } = edited;

  async function save() {
    const body = { access, allow: entries.split("\n") };
    await unwrap(api.PUT("/api/v1/projects/{id}/outbound", { params: { path: { id } }, body }));
    await onSaved();
  }

  return (
    <FormDialog title={`Network access for ${name}`} action="Save" isComplete onSubmit={save} onClose={onClose}>
      <p className="tone-muted">Where its containers may connect. Saving closes their open connections.</p>
      <ChoiceList
        label="Access"
        options={MEANINGS.map(([value, detail]) => ({ value, text: ACCESS_NAMES[value], detail }))}
        value={access}
        onChange={(value) => setEdited({ ...edited, access: value })}
      />
      {access !== "none" && (
        <>
          <label>
            Entries, one a line
            <textarea
              className="field settings-text"
              rows={4}
              placeholder={"api.example.com\n*.example.org"}
              autoCapitalize="off"
              autoCorrect="off"
              spellCheck={false}
              value={entries}
              onChange={(event) => setEdited({ ...edited, entries: event.target.value })}
            />
          </label>
          <p className="hint">
            <WithCode text="`host`, `*.host` and `host:port` open a name’s public addresses. For a private one, give `10.0.0.5`, `10.0.0.5:5432` or `10.0.0.0/24`." />
          </p>
        </>
      )}
    </FormDialog>
  );
}
