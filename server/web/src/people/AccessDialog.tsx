import { useState } from "react";
import { mutate } from "swr";
import { api, unwrap } from "../api/client.ts";
import { token } from "../auth/token.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import type { Access } from "./access.ts";
import { AccessFields } from "./AccessFields.tsx";
import { forUser, type UserDetail } from "./users.ts";

export function AccessDialog({ user, onClose }: { user: UserDetail; onClose: () => void }) {
  const [before] = useState<Access>(user);
  const [access, setAccess] = useState(before);
  // Only what was changed is sent, so that it undoes nothing that another admin did meanwhile.
  const changed = <Name extends keyof Access>(name: Name) => (access[name] === before[name] ? undefined : access[name]);

  async function save() {
    const body = { role: changed("role"), all_projects: changed("all_projects"), projects: changed("projects") };
    await unwrap(api.PATCH("/api/v1/users/{id}", { ...forUser(user), body }));
    // An admin may have changed their own role.
    await Promise.all([mutate("users"), mutate(["me", token.get()])]);
  }

  return (
    <FormDialog
      title={`Role and projects of ${user.name}`}
      action="Save"
      isComplete={access !== before}
      onSubmit={save}
      onClose={onClose}
    >
      <p>This applies at once. Their chats stop wherever they may no longer work.</p>
      <AccessFields access={access} combines onChange={setAccess} />
    </FormDialog>
  );
}
