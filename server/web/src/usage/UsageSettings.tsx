import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Budget, UserUsage } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { BudgetMeter } from "./BudgetMeter.tsx";
import { describeBudget, describeUsage } from "./format.ts";
import { LimitsDialog } from "./LimitsDialog.tsx";

export function UsageSettings() {
  const me = useMe();
  const { data, error, mutate } = useSWR<UserUsage[], Error>("usage", () => unwrap(api.GET("/api/v1/usage")));
  const { content: editing, open, close } = useOverlay<UserUsage>();
  const people = data?.toSorted((a, b) => Number(b.user === me.id) - Number(a.user === me.id));

  async function save(id: string, body: Budget) {
    await unwrap(api.PUT("/api/v1/users/{id}/budget", { params: { path: { id } }, body }));
    await mutate();
  }

  return (
    <SettingGroup
      title="Usage"
      text="This calendar month, in UTC. Cost is at list prices, and leaves out use of a plan."
    >
      <SettingProblem error={error} isLoading={!people} />
      {people?.map((person) => (
        <Setting
          key={person.user}
          name={person.user === me.id ? `${person.name} (you)` : person.name}
          text={describeUsage(person.total) + (describeBudget(person.budget) ? "" : " · no limit")}
        >
          {me.role === "admin" && (
            <button
              type="button"
              className="button"
              aria-label={`Set budget for ${person.name}`}
              onClick={() => open(person)}
            >
              Set budget
            </button>
          )}
          <BudgetMeter usage={person.total} budget={person.budget} />
        </Setting>
      ))}
      {editing && (
        <LimitsDialog
          title={`Monthly budget for ${editing.name}`}
          budget={editing.budget}
          onSave={(budget) => save(editing.user, budget)}
          onClose={close}
        >
          <p className="tone-muted">At either limit their chats pause, until you raise it or the month ends.</p>
        </LimitsDialog>
      )}
    </SettingGroup>
  );
}
