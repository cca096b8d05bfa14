import { Handshake } from "lucide-react";
import type { Chat } from "../api/types.ts";
import { Problem } from "../ui/Problem.tsx";
import { useAction } from "../ui/useAction.ts";
import { endOffer, takeOver } from "./requests.ts";
import "../composer/holdup.css";

/** For the person who has been asked to take the chat over. */
export function OfferBar({ chat }: { chat: Chat }) {
  const { run, pending, error } = useAction();
  return (
    <section className="callout holdup" aria-label="Offer">
      <h2 className="callout-title">
        <Handshake /> You are asked to take over {chat.owner}’s chat
      </h2>
      <p>It becomes yours, and your key pays from then on.</p>
      <Problem error={error} />
      <div className="button-row">
        <button type="button" className="button quiet" disabled={pending} onClick={() => run(() => endOffer(chat.id))}>
          Decline
        </button>
        <button
          type="button"
          className="button primary"
          disabled={pending}
          onClick={() => run(() => takeOver(chat.id))}
        >
          Take it over
        </button>
      </div>
    </section>
  );
}
