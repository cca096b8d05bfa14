import { api, unwrap } from "../api/client.ts";
import type { Budget, UserUsage } from "../api/types.ts";
import { LimitsDialog } from "./LimitsDialog.tsx";
import { useMonthlyUsage } from "./useMonthlyUsage.ts";

export function MonthlyBudgetDialog({ person, onClose }: { person: UserUsage; onClose: () => void }) {
  const { mutate } = useMonthlyUsage();

  async function save(body: Budget) {
    await unwrap(api.PUT("/api/v1/users/{id}/budget", { params: { path: { id: person.user } }, body }));
    await mutate();
  }

  return (
    <LimitsDialog title={`Monthly budget for ${person.name}`} budget={person.budget} onSave={save} onClose={onClose}>
      <p className="tone-muted">At either limit their chats pause, until you raise it or the month ends.</p>
    </LimitsDialog>
  );
}
