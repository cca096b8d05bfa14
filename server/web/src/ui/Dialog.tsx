import { type ReactNode, useId } from "react";
import { Modal } from "./Modal.tsx";

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  /** Whether a press outside closes it. */
  light?: boolean;
  children: ReactNode;
}

/** Open it with `useOverlay`, so that Back closes it. On a phone it is a sheet above the keyboard. */
export function Dialog({ title, className = "", children, ...props }: Props) {
  const heading = useId();
  return (
    <Modal className={`dialog sheet ${className}`} aria-labelledby={heading} {...props}>
      <h2 id={heading}>{title}</h2>
      {children}
    </Modal>
  );
}

/** The one button of a dialog that asks nothing. */
export function DoneRow({ focused, onClose }: { focused?: boolean; onClose: () => void }) {
  return (
    <div className="button-row">
      <button type="button" className="button primary" onClick={onClose} data-autofocus={focused}>
        Done
      </button>
    </div>
  );
}
