import type { Colleague } from "../api/types.ts";
import { Avatar } from "./Avatar.tsx";

interface Props {
  label: string;
  people: Colleague[];
  /** Their ids. */
  value: string[];
  /** A word beside a name. */
  noteOn: (person: Colleague) => string | false;
  onChange: (ids: string[]) => void;
}

/** Any of some people, as checkboxes. */
export function PeopleTicks({ label, people, value, noteOn, onChange }: Props) {
  return (
    <fieldset className="person-list" aria-label={label}>
      {people.map((person) => (
        <label key={person.id} className="tick">
          <input
            type="checkbox"
            checked={value.includes(person.id)}
            onChange={({ target }) =>
              onChange(target.checked ? [...value, person.id] : value.filter((id) => id !== person.id))
            }
          />
          <Avatar person={person} />
          <span className="truncate">{person.name}</span>
          <span className="hint">{noteOn(person)}</span>
        </label>
      ))}
    </fieldset>
  );
}
