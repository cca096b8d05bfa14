import { useState } from "react";
import type { Chat, Colleague } from "../api/types.ts";
import { SelectField } from "../ui/SelectField.tsx";
import { Footer } from "./Footer.tsx";
import { endOffer, offerChat } from "./requests.ts";

/** `people` are those of the chat's project, without its owner. */
export function HandOver({ chat, people, onClose }: { chat: Chat; people: Colleague[]; onClose: () => void }) {
  const [to, setTo] = useState("");
  const options = people.filter(({ role }) => role !== "viewer").map(({ id, name }) => ({ value: id, text: name }));
  const { id, offered_to: offered } = chat;
  return (
    <>
      <p className="tone-muted">
        Once they accept, the chat is theirs and their key pays. Nobody stays invited, and what runs in it is stopped.
      </p>
      {offered ? (
        <p>
          Waiting for <strong>{offered.name}</strong> to accept.
        </p>
      ) : options.length > 0 ? (
        <SelectField
          label="New owner"
          options={[{ value: "", text: "Choose somebody" }, ...options]}
          value={to}
          onChange={setTo}
        />
      ) : (
        <p>This project has no other member to hand it to.</p>
      )}
      <Footer
        action={offered ? "Withdraw the offer" : "Offer it"}
        onAct={offered ? () => endOffer(id) : to ? () => offerChat(id, to) : undefined}
        onClose={onClose}
      />
    </>
  );
}
