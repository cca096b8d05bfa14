import { CirclePause, KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { ProviderSignIn } from "../accounts/ProviderSignIn.tsx";
import { useAgents } from "../agents/agents.ts";
import type { ChatDetail, Pause } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { ChatLink } from "../chat-list/ChatLink.tsx";
import { PAUSE_TITLES } from "../chat-list/pauses.ts";
import { stopChat } from "../chat/requests.ts";
import { Problem } from "../ui/Problem.tsx";
import { useAction } from "../ui/useAction.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { WithCode } from "../ui/WithCode.tsx";
import { BudgetDialog } from "../usage/BudgetDialog.tsx";
import { resumeChat } from "./requests.ts";
import "./holdup.css";

const RESET_TIME = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** Why the chat cannot go on, and the way to change that. */
export function Holdup({ chat }: { chat: ChatDetail }) {
  const agent = useAgents().data?.find(({ id }) => id === chat.agent);
  // It is the owner's account that pays, so nobody else's sign-in would help.
  const canSignIn = useMe().id === chat.owner_id && chat.can_drive;
  // An agent that names no provider may still use the gateway.
  const signIn =
    agent?.providers.length === 0 ? (
      <p>
        <Link href="/settings">Add a key in Settings</Link>
      </p>
    ) : (
      <ProviderSignIn agent={chat.agent} />
    );
  if (chat.pause) return <Paused key={chat.pause.reason} chat={chat} pause={chat.pause} signIn={canSignIn && signIn} />;
  if (!canSignIn || !agent?.unavailable) return null;
  return (
    <section className="callout holdup" data-tone="warn" aria-label="Sign in">
      <h2 className="callout-title">
        <KeyRound /> {agent.name} needs a sign-in
      </h2>
      {signIn}
    </section>
  );
}

function Paused({ chat, pause, signIn }: { chat: ChatDetail; pause: Pause; signIn: ReactNode }) {
  const { reason, text, until, after } = pause;
  const budget = useOverlay<true>();
  const { run, pending, error } = useAction();
  const isStuck = reason === "disk" || reason === "memory" || reason === "user_memory";
  return (
    <section className="callout holdup" data-tone={after ? undefined : "warn"} aria-label="Paused">
      <h2 className="callout-title">
        <CirclePause /> {PAUSE_TITLES[reason]}
      </h2>
      <p>
        {after ? (
          <>
            It starts when <ChatLink id={after.chat} /> has landed.
          </>
        ) : reason === "plan_limit" && until ? (
          // The server's own words give the time in UTC.
          "The work is kept."
        ) : (
          <WithCode text={text} />
        )}
        {until && (
          <>
            {" "}
            It resumes by itself on <time dateTime={new Date(until).toISOString()}>{RESET_TIME.format(until)}</time>.
          </>
        )}
      </p>
      {reason === "sign_in" && signIn}
      {reason === "chat_budget" && !chat.can_share && <p>{chat.owner} or an admin can raise the budget.</p>}
      <Problem error={error} />
      {chat.can_drive && (
        <div className="button-row">
          <button
            type="button"
            className="button quiet"
            disabled={pending}
            onClick={() => run(() => stopChat(chat.id))}
          >
            {after ? "Don’t start" : "Drop the turn"}
          </button>
          <button
            type="button"
            className={isStuck ? "button primary" : "button"}
            disabled={pending}
            onClick={() => run(() => resumeChat(chat.id))}
          >
            {after ? "Start now" : "Resume"}
          </button>
          {reason === "chat_budget" && chat.can_share && (
            <button type="button" className="button primary" onClick={() => budget.open(true)}>
              Raise the budget
            </button>
          )}
        </div>
      )}
      {budget.content && <BudgetDialog chat={chat} onClose={budget.close} />}
    </section>
  );
}
