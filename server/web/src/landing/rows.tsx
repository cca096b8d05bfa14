import { api, inChat, unwrap } from "../api/client.ts";
import { AskAgent } from "../chat/AskAgent.tsx";
import { useOpenChat } from "../chat/openChat.ts";
import { fixCheck, resolveConflicts } from "../chat/prompts.ts";
import type { RowOf } from "../transcript/model.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";

export function LandedRow({ row }: { row: RowOf<"landed"> }) {
  return (
    <Callout tone="good" title={`Landed on ${row.trunk}`}>
      <p>
        {row.pushed ? "Pushed" : "Merged"} as <code title={row.commit}>{row.commit.slice(0, 7)}</code>
      </p>
    </Callout>
  );
}

export function LandingFailedRow({ row, offering }: { row: RowOf<"landing_failed">; offering: boolean }) {
  const chat = useOpenChat();
  const sync = () => unwrap(api.POST("/api/v1/chats/{id}/sync", inChat(chat.id)));
  return (
    <Callout tone="bad" title="Nothing was landed">
      <p>{row.reason}</p>
      <Paths paths={row.conflicts} />
      {offering && chat.canSteer && row.conflicts.length > 0 && (
        <ActionButton action={sync}>Sync with {chat.trunk}</ActionButton>
      )}
      {offering && row.check && <AskAgent prompt={fixCheck(row.check)}>Give the log to the agent</AskAgent>}
    </Callout>
  );
}

export function ConflictsRow({ row, offering }: { row: RowOf<"conflicts">; offering: boolean }) {
  const chat = useOpenChat();
  return (
    <Callout tone="warn" title={`Synced with ${chat.trunk}, with conflicts`}>
      <p>These files were left with conflict markers.</p>
      <Paths paths={row.paths} />
      {offering && <AskAgent prompt={resolveConflicts(row.paths)}>Ask the agent to resolve them</AskAgent>}
    </Callout>
  );
}

const Paths = ({ paths }: { paths: string[] }) => paths.length > 0 && <pre className="log">{paths.join("\n")}</pre>;
