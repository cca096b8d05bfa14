import { useState } from "react";
import { api, unwrap } from "../api/client.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { inSeconds, Lifetime } from "../ui/Lifetime.tsx";
import type { Access } from "./access.ts";
import { AccessFields } from "./AccessFields.tsx";
import type { Invitation } from "./users.ts";

export function InviteDialog({ onMade, onClose }: { onMade: (invitation: Invitation) => void; onClose: () => void }) {
  const [name, setName] = useState("");
  const [access, setAccess] = useState<Access>({ role: "member", all_projects: true, projects: [] });
  const [days, setDays] = useState(7);

  async function invite() {
    const { role } = access;
    const projects = access.all_projects || role === "admin" ? null : access.projects;
    onMade(await unwrap(api.POST("/api/v1/invitations", { body: { name, role, projects, seconds: inSeconds(days) } })));
  }

  return (
    <FormDialog title="Invite somebody" action="Make the link" isComplete onSubmit={invite} onClose={onClose}>
      <label>
        Name
        <input
          className="field"
          placeholder="Optional. They can change it"
          autoComplete="off"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </label>
      <AccessFields access={access} onChange={setAccess} />
      <Lifetime choices={[1, 7, 30]} days={days} onChange={setDays} />
    </FormDialog>
  );
}
