import { useEffect } from "react";
import { api, unwrap } from "../api/client.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { attempt, toast } from "../ui/toast.tsx";
import { useMonthlyUsage } from "../usage/useMonthlyUsage.ts";
import { Invitations } from "./Invitations.tsx";
import { PersonRow } from "./PersonRow.tsx";
import { aRole } from "./roles.ts";
import { forUser, type UserDetail, useUsers } from "./users.ts";
import "./people.css";

export function PeopleAdmin() {
  const { data: users, error, mutate } = useUsers();
  const { data: usages, mutate: refreshUsages } = useMonthlyUsage();
  const present = users?.filter((user) => !user.removed);
  const removed = users?.filter((user) => user.removed) ?? [];
  const usageOf = ({ id }: UserDetail) => usages?.find(({ user }) => user === id);

  // Somebody may have joined since the usage was fetched.
  const uncounted = usages && present?.find((user) => !usageOf(user))?.id;
  useEffect(() => {
    if (uncounted) void refreshUsages();
  }, [uncounted, refreshUsages]);

  async function restore(user: UserDetail) {
    await unwrap(api.POST("/api/v1/users/{id}/restore", forUser(user)));
    await mutate();
    toast(`${user.name} is back. Make them a sign-in link from their menu.`);
  }

  return (
    <div className="people-admin">
      <Invitations />
      <SettingGroup title="People">
        <SettingProblem error={error} isLoading={!users} />
        {present?.map((user) => (
          <PersonRow key={user.id} user={user} usage={usageOf(user)} />
        ))}
      </SettingGroup>
      {removed.length > 0 && (
        <SettingGroup title="Removed" text="Their chats are kept. Restoring gives their role and projects back.">
          {removed.map((user) => (
            <Setting key={user.id} name={user.name} text={`Was ${aRole(user.role)}`}>
              <button
                type="button"
                className="button"
                aria-label={`Restore ${user.name}`}
                onClick={() => attempt(() => restore(user))}
              >
                Restore
              </button>
            </Setting>
          ))}
        </SettingGroup>
      )}
    </div>
  );
}
