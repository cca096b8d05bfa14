import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import "../settings/settings.css";

export function PeopleAdmin() {
  const { data: users, error } = useSWR("users", () => unwrap(api.GET("/api/v1/users")));
  return (
    <SettingGroup title="People">
      <SettingProblem error={error as Error | undefined} isLoading={!users} />
      {users?.map((user) => (
        <Setting key={user.id} name={user.name} text={user.removed ? "Removed" : user.role} />
      ))}
    </SettingGroup>
  );
}
