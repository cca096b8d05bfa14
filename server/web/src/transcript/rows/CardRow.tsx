import { Shield, ShieldCheck, ShieldX } from "lucide-react";
import { api, inChat, unwrap } from "../../api/client.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { EditView } from "../../diff/EditView.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { useAction } from "../../ui/useAction.ts";
import type { RowOf } from "../model.ts";

export function CardRow({ row }: { row: RowOf<"card"> }) {
  return row.open ? <OpenCard row={row} /> : <ClosedCard row={row} />;
}

function OpenCard({ row }: { row: RowOf<"card"> }) {
  const chat = useOpenChat();
  const { run, pending, error } = useAction();
  const answer = (option: string) =>
    unwrap(api.POST("/api/v1/chats/{id}/answers", { ...inChat(chat.id), body: { card: row.id, option } }));
  return (
    <Callout tone="warn" title="The agent asks for permission">
      <pre className="log">{row.title}</pre>
      {row.edits.map((edit, index) => (
        <EditView key={index} edit={edit} />
      ))}
      {chat.canSteer && (
        <div className="button-row">
          {row.options.map((option) => (
            <button
              key={option.id}
              type="button"
              className="button"
              disabled={pending}
              onClick={() => run(() => answer(option.id))}
            >
              {option.name}
            </button>
          ))}
        </div>
      )}
      <Problem error={error} />
    </Callout>
  );
}

function ClosedCard({ row: { answer, options, title } }: { row: RowOf<"card"> }) {
  const option = options.find(({ id }) => id === answer?.option);
  return (
    <p className="line">
      {option ? option.allows ? <ShieldCheck /> : <ShieldX /> : <Shield />}
      <span className="truncate" title={title}>
        {answer && option ? `${answer.by} chose “${option.name}”` : "Not answered"}: {title}
      </span>
    </p>
  );
}
