import type { Person } from "../api/types.ts";
import { Avatar } from "./Avatar.tsx";

interface Props<Each> {
  label: string;
  people: Each[];
  /** A word beside a name. */
  noteOn: (person: Each) => string;
}

export function PersonList<Each extends Person>({ label, people, noteOn }: Props<Each>) {
  return (
    <ul className="person-list" aria-label={label}>
      {people.map((person) => (
        <li key={person.id}>
          <Avatar person={person} />
          <span className="truncate">{person.name}</span>
          <span className="hint">{noteOn(person)}</span>
        </li>
      ))}
    </ul>
  );
}
