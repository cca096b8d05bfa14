import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { names } from "../ui/text.ts";
import { Avatar } from "./Avatar.tsx";

const MOST_FACES = 3;

/** The other people who have the chat open. */
export function Watchers({ chat, onClick }: { chat: Chat; onClick: () => void }) {
  const me = useMe().id;
  const others = chat.watchers.filter(({ id }) => id !== me);
  if (others.length === 0) return null;
  const label = `${names(others)} ${others.length === 1 ? "is" : "are"} watching`;
  return (
    <button type="button" className="watchers" aria-label={label} title={label} onClick={onClick}>
      {others.slice(0, MOST_FACES).map((person) => (
        <Avatar key={person.id} person={person} />
      ))}
      {others.length > MOST_FACES && <span className="hint">+{others.length - MOST_FACES}</span>}
    </button>
  );
}
