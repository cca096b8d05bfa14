import { CircleCheck, CircleMinus, MessagesSquare } from "lucide-react";
import { use, useId, useState } from "react";
import { Link } from "wouter";
import type { ProposedChat } from "../../api/types.ts";
import { ChatLink } from "../../chat-list/ChatLink.tsx";
import { useOpenChat } from "../../chat/openChat.ts";
import { chatPath } from "../../chat/paths.ts";
import { Problem } from "../../ui/Problem.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { count } from "../../ui/text.ts";
import { useAction } from "../../ui/useAction.ts";
import type { RowOf } from "../model.ts";
import { answerProposal } from "../requests.ts";
import { Standing } from "../standing.ts";
import { toggleTick } from "../ticks.ts";
import "./proposal.css";

const SHORT_LENGTH = 180;

/** New chats that the agent would like started. It does not wait for the answer, so this stays in the transcript. */
export function ProposalRow({ row: { seq, chats, answer } }: { row: RowOf<"proposal"> }) {
  const { id, canSteer } = useOpenChat();
  const { isCurrent, proposal } = use(Standing);
  const heading = useId();
  const [ticked, setTicked] = useState([...chats.keys()]);
  const { run, pending, error } = useAction();
  // Its answer may be later than the rows reach.
  const canAnswer = canSteer && !answer && (isCurrent || proposal === seq);
  const send = (accept: number[]) => run(() => answerProposal(id, seq, accept));

  function titleOf({ title }: ProposedChat, place: number) {
    const started = answer?.started[place];
    if (started)
      return (
        <p>
          <CircleCheck className="tone-good" aria-label="Started" />
          <Link href={chatPath(started)}>{title}</Link>
        </p>
      );
    if (answer)
      return (
        <p className="tone-muted">
          <CircleMinus aria-label="Not started" />
          {title}
        </p>
      );
    if (!canAnswer) return <p>{title}</p>;
    return (
      <label>
        <input
          type="checkbox"
          checked={ticked.includes(place)}
          disabled={pending}
          onChange={() => setTicked(toggleTick(chats, ticked, place))}
        />
        {title}
      </label>
    );
  }

  return (
    <section className="card proposal" aria-labelledby={heading} data-answered={answer && true}>
      <div className="card-title">
        <MessagesSquare />
        <h2 id={heading}>
          The agent {answer ? "proposed" : "proposes"} {count(chats.length, "new chat")}
        </h2>
        {answer && <small>Answered by {answer.by}</small>}
      </div>
      <ol>
        {chats.map((chat, place) => (
          <li key={place}>
            {titleOf(chat, place)}
            <Task chat={chat} chats={chats} />
          </li>
        ))}
      </ol>
      {canAnswer && (
        <>
          <Problem error={error} />
          <div className="card-buttons">
            <button type="button" className="button" disabled={pending} onClick={() => send([])}>
              Start none
            </button>
            <button
              type="button"
              className="button primary"
              disabled={pending || ticked.length === 0}
              onClick={() => send(ticked)}
            >
              {pending && <Spinner />} Start {count(ticked.length, "chat")}
            </button>
          </div>
        </>
      )}
    </section>
  );
}

function Task({ chat: { prompt, after_chat, after_proposed }, chats }: { chat: ProposedChat; chats: ProposedChat[] }) {
  const { id } = useOpenChat();
  const [isWhole, setWhole] = useState(false);
  const start = prompt.slice(0, SHORT_LENGTH).split("\n", 3).join("\n");
  const after =
    after_proposed != null
      ? `“${chats[after_proposed]?.title}”`
      : after_chat === id
        ? "this chat"
        : after_chat && <ChatLink id={after_chat} />;
  return (
    <div className="proposed-task">
      <p>
        {isWhole || start === prompt ? prompt : `${start}…`}{" "}
        {start !== prompt && (
          <button type="button" className="text-button" onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Show less" : "Show all"}
          </button>
        )}
      </p>
      {after && <small>After {after} lands</small>}
    </div>
  );
}
