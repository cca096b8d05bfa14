import { useState } from "react";
import type { ChatDetail } from "../api/types.ts";
import { useTeam } from "../projects/useTeam.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { HandOver } from "./HandOver.tsx";
import { Invite } from "./Invite.tsx";
import { PreviewLinks } from "./PreviewLinks.tsx";
import "./sharing.css";

const WAYS = [
  { value: "invite", text: "People" },
  { value: "link", text: "Preview link" },
  { value: "offer", text: "Hand over" },
];

export function ShareDialog({ chat, onClose }: { chat: ChatDetail; onClose: () => void }) {
  const [way, setWay] = useState("invite");
  const { data: team, error } = useTeam(chat.project);
  const others = team?.people.filter(({ id }) => id !== chat.owner_id);
  // Each stays mounted: a link is shown only once, and ticks may not be saved yet.
  return (
    <Dialog title="Share this chat" className="share-dialog" onClose={onClose}>
      <Segmented label="Way to share" options={WAYS} value={way} onChange={setWay} />
      <Problem error={error} />
      <section hidden={way !== "invite"}>
        {others ? <Invite chat={chat} people={others} onClose={onClose} /> : !error && <Loading />}
      </section>
      <section hidden={way !== "link"}>
        <PreviewLinks chat={chat} onClose={onClose} />
      </section>
      <section hidden={way !== "offer"}>{others && <HandOver chat={chat} people={others} onClose={onClose} />}</section>
    </Dialog>
  );
}
