import type { ReactNode } from "react";
import { Dialog } from "./Dialog.tsx";
import { Problem } from "./Problem.tsx";
import { Spinner } from "./Spinner.tsx";
import { useAction } from "./useAction.ts";

interface Props {
  title: string;
  /** The label of the button that submits. */
  action: string;
  isComplete: boolean;
  /** The dialog closes if it succeeds, and says why if it does not. */
  onSubmit: () => unknown;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({ title, action, isComplete, onSubmit, onClose, children }: Props) {
  const { run, pending, error } = useAction();
  async function submit() {
    await onSubmit();
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void run(submit);
        }}
      >
        {children}
        <Problem error={error} />
        <div className="button-row">
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={pending || !isComplete}>
            {pending && <Spinner />}
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
