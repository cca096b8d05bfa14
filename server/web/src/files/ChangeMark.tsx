import type { FileChange } from "../api/types.ts";

const TONES = { added: "good", modified: "warn", deleted: "bad", renamed: "active" };

export function ChangeMark({ change }: { change: FileChange }) {
  return (
    <span className={`change-mark tone-${TONES[change]}`} title={change}>
      <span aria-hidden>{change.charAt(0).toUpperCase()}</span>
      <span className="visually-hidden">{change}</span>
    </span>
  );
}
