import { useEffect } from "react";
import { Dialog } from "./Dialog.tsx";
import { closeOnBack } from "./overlays.ts";
import { createStore, useStore } from "./store.ts";

interface Question {
  title: string;
  text?: string;
  /** The label of the button that says yes. */
  action: string;
  danger?: boolean;
}

const asked = createStore<(Question & { answer: (yes: boolean) => void }) | undefined>(undefined);

/** Resolves to whether the person said yes. */
export function confirm(question: Question): Promise<boolean> {
  asked.get()?.answer(false);
  return new Promise((resolve) => {
    function answer(yes: boolean) {
      asked.set(undefined);
      resolve(yes);
    }
    asked.set({ ...question, answer });
  });
}

export function Confirmation() {
  const question = useStore(asked);
  useEffect(() => question && closeOnBack(() => question.answer(false)), [question]);
  if (!question) return null;
  const { title, text, action, danger, answer } = question;
  return (
    <Dialog title={title} onClose={() => answer(false)} light>
      {text && <p>{text}</p>}
      <div className="button-row">
        <button type="button" className="button" onClick={() => answer(false)}>
          Cancel
        </button>
        <button type="button" className={`button primary ${danger ? "danger" : ""}`} onClick={() => answer(true)}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
