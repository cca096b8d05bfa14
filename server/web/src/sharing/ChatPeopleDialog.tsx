import type { ChatDetail, Person } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { Dialog, DoneRow } from "../ui/Dialog.tsx";
import { describePayers } from "./payers.ts";
import { PersonList } from "./PersonList.tsx";

/** Who has a part in a chat, who is watching it, and who pays. */
export function ChatPeopleDialog({ chat, onClose }: { chat: ChatDetail; onClose: () => void }) {
  const me = useMe().id;
  const parts: [string, Person[]][] = [
    ["Owner", [{ id: chat.owner_id, name: chat.owner }]],
    ["Invited", chat.invited],
    ["Asked to take over", chat.offered_to ? [chat.offered_to] : []],
    ["Watching", chat.watchers],
  ];
  const people = new Map(parts.flatMap(([, some]) => some.map((person) => [person.id, person] as const)));
  const partsOf = ({ id }: Person) => parts.filter(([, some]) => some.some((each) => each.id === id));
  return (
    <Dialog title="People in this chat" onClose={onClose} light>
      <p>
        {chat.private ? "It is private: only its owner, those invited and admins" : "Everyone in its project"} can read
        it. {describePayers(chat, me)}.
      </p>
      <PersonList
        label="People"
        people={[...people.values()]}
        noteOn={(person) =>
          partsOf(person)
            .map(([part]) => part)
            .join(" · ")
        }
      />
      <DoneRow focused onClose={onClose} />
    </Dialog>
  );
}
