import { useState } from "react";
import type { ChatDetail, Colleague } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Tick } from "../ui/Tick.tsx";
import { Footer } from "./Footer.tsx";
import { describePayers } from "./payers.ts";
import { PeopleTicks } from "./PeopleTicks.tsx";
import { shareChat } from "./requests.ts";

/** Who reads and drives a chat. `people` are those of its project, without its owner. */
export function Invite({ chat, people, onClose }: { chat: ChatDetail; people: Colleague[]; onClose: () => void }) {
  const me = useMe().id;
  // Only what was touched is sent, so that it undoes nobody else's change.
  const [change, setChange] = useState<{ private?: boolean; invited?: string[] }>({});
  const isChanged = Object.keys(change).length > 0;
  const whose = chat.owner_id === me ? "your" : `${chat.owner}’s`;
  return (
    <>
      <Tick
        label="Private"
        detail="Hidden from the rest of the project. Those invited, and admins, can still read it."
        checked={change.private ?? chat.private}
        onChange={(isPrivate) => setChange({ ...change, private: isPrivate })}
      />
      <div>
        <h3>Invite to drive</h3>
        <p className="hint">
          They can steer the agent and use the terminal, where they can see {whose} own agent configuration.{" "}
          {describePayers(chat, me)}.
        </p>
      </div>
      {people.length > 0 ? (
        <PeopleTicks
          label="Invited"
          people={people}
          value={change.invited ?? chat.invited.map(({ id }) => id)}
          noteOn={({ role }) => (role === "viewer" ? "Viewer: can only read" : role === "admin" && "Admin")}
          onChange={(invited) => setChange({ ...change, invited })}
        />
      ) : (
        <p className="tone-muted">Nobody else is in this project yet. An admin can add people.</p>
      )}
      <Footer
        action="Save"
        onAct={isChanged ? () => shareChat(chat.id, change).then(onClose) : undefined}
        onClose={onClose}
      />
    </>
  );
}
