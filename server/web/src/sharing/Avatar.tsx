import type { CSSProperties } from "react";
import type { Person } from "../api/types.ts";
import "./sharing.css";

/** A person's initial, in a colour that stays theirs. */
export function Avatar({ person: { id, name } }: { person: Person }) {
  const hue = Array.from(id).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const initial = /\p{L}|\p{N}/u.exec(name)?.[0] ?? "?";
  return <span className="avatar" style={{ "--hue": hue } as CSSProperties} data-initial={initial} aria-hidden />;
}
