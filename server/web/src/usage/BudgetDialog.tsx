import { api, inChat, statusOf, unwrap } from "../api/client.ts";
import type { Budget, Chat } from "../api/types.ts";
import { Problem } from "../ui/Problem.tsx";
import { describeUsage } from "./format.ts";
import { LimitsDialog } from "./LimitsDialog.tsx";
import { useLiveUsage } from "./useChatUsage.ts";

/** Saving resumes a chat that had run out. */
export function BudgetDialog({ chat, onClose }: { chat: Chat; onClose: () => void }) {
  const { data: usage, error, refresh } = useLiveUsage(chat);

  async function save(body: Budget) {
    await unwrap(api.PUT("/api/v1/chats/{id}/budget", { ...inChat(chat.id), body })).catch((cause: unknown) => {
      if (statusOf(cause) !== 403) throw cause;
      throw new Error("Only an admin can go past this server’s budget for a chat. Ask one, or set a lower limit.");
    });
    await refresh();
  }

  return (
    <LimitsDialog title="This chat’s budget" budget={usage?.budget} onSave={save} onClose={onClose}>
      <p className="tone-muted">
        The chat pauses at either limit, and keeps its work.
        <br />
        {usage ? `So far: ${describeUsage(usage.total)}` : "…"}
      </p>
      <Problem error={error} />
    </LimitsDialog>
  );
}
