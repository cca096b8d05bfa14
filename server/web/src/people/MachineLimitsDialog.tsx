import { useState } from "react";
import { mutate } from "swr";
import { api, unwrap } from "../api/client.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { forUser, type UserDetail } from "./users.ts";
import "./people.css";

const FIELDS = [
  { name: "running_chats", label: "Running chats" },
  { name: "memory_mb", label: "Memory, MB" },
  { name: "disk_mb", label: "Disk, MB" },
] as const;

export function MachineLimitsDialog({ user, onClose }: { user: UserDetail; onClose: () => void }) {
  const [limits, setLimits] = useState(user.limits);

  async function save() {
    await unwrap(api.PUT("/api/v1/users/{id}/limits", { ...forUser(user), body: limits }));
    await mutate("users");
  }

  return (
    <FormDialog title={`Limits for ${user.name}`} action="Save" isComplete onSubmit={save} onClose={onClose}>
      <p>What all their chats together may take of this machine. An empty field is no limit.</p>
      <div className="machine-limits">
        {FIELDS.map(({ name, label }) => (
          <label key={name}>
            {label}
            <input
              className="field"
              type="number"
              inputMode="numeric"
              min={1}
              max={1e9}
              placeholder="No limit"
              value={limits[name] ?? ""}
              onChange={({ target }) => setLimits({ ...limits, [name]: target.value ? target.valueAsNumber : null })}
            />
          </label>
        ))}
      </div>
    </FormDialog>
  );
}
