import { ShieldQuestion } from "lucide-react";
import useSWRImmutable from "swr/immutable";
import { useOpenChat } from "../../chat/openChat.ts";
import { EditView } from "../../diff/EditView.tsx";
import { Markdown } from "../../markdown/Markdown.tsx";
import { useAction } from "../../ui/useAction.ts";
import { fromPage } from "../excerpt.ts";
import { findTool } from "../fold/agent.ts";
import type { Excerpt, RowOf } from "../model.ts";
import { answerCard, fetchPage } from "../requests.ts";
import { CardFrame, type FrameProps } from "./CardFrame.tsx";

interface Props extends FrameProps {
  card: RowOf<"permission">;
  latest: Excerpt;
}

export function PermissionCard({ card, latest, ...frame }: Props) {
  const { id } = useOpenChat();
  const { run, pending, error } = useAction();

  // Other subagents may have said so much since that the call is no longer among the latest rows.
  const recent = findTool(latest.folded, card.call);
  const { data: older } = useSWRImmutable(recent ? null : ["call", id, card.seq], async () =>
    findTool(fromPage(await fetchPage(id, { before: card.seq })).folded, card.call),
  );
  const call = recent ?? older;

  const usual = card.options.findLast((option) => option.allows && !/always/i.test(option.name + option.id));
  const options = card.options.toSorted(
    (a, b) => Number(a.allows) - Number(b.allows) || Number(a === usual) - Number(b === usual),
  );
  const buttons = options.map((option) => (
    <button
      key={option.id}
      type="button"
      className={option === usual ? "button primary" : "button"}
      disabled={pending}
      // The second half of a double click must not answer the next card, which takes this one's place.
      onClick={({ detail }) => detail < 2 && run(() => answerCard(id, { card: card.id, option: option.id }))}
    >
      {option.name}
    </button>
  ));
  return (
    <CardFrame
      {...frame}
      icon={<ShieldQuestion />}
      title="The agent asks for permission"
      buttons={buttons}
      error={error}
    >
      {/* Escapes are not stripped here: what is allowed must be what was shown. */}
      {call?.edits.length ? <p>{card.title}</p> : <pre className="card-command">{card.title}</pre>}
      {call?.edits.map((edit, index) => (
        <EditView key={index} edit={edit} />
      ))}
      {call?.output && <Markdown text={call.output} />}
    </CardFrame>
  );
}
