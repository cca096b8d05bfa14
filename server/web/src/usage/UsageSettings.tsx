import type { UserUsage } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Setting, SettingGroup, SettingProblem } from "../settings/Setting.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { BudgetMeter } from "./BudgetMeter.tsx";
import { describeBudget, describeUsage } from "./format.ts";
import { MonthlyBudgetDialog } from "./MonthlyBudgetDialog.tsx";
import { useMonthlyUsage } from "./useMonthlyUsage.ts";

export function UsageSettings() {
  const me = useMe();
  const { data, error } = useMonthlyUsage();
  const { content: editing, open, close } = useOverlay<UserUsage>();
  const people = data?.toSorted((a, b) => Number(b.user === me.id) - Number(a.user === me.id));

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
      {editing && <MonthlyBudgetDialog person={editing} onClose={close} />}
    </SettingGroup>
  );
}
