import type { ReactNode } from "react";
import { Copyable } from "./Copyable.tsx";
import { Dialog, DoneRow } from "./Dialog.tsx";

interface Props {
  title: string;
  /** The name of the button that copies it. */
  label: string;
  secret: string;
  onClose: () => void;
  /** Goes above it. */
  children: ReactNode;
}

/** A link or a token that has just been made, and cannot be shown again. */
export function SecretDialog({ title, label, secret, onClose, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Copyable label={label} text={secret} />
      <p className="hint">Copy it now: it is not shown again.</p>
      <DoneRow onClose={onClose} />
    </Dialog>
  );
}
