import { CircleAlert, X } from "lucide-react";
import { IconButton } from "./IconButton.tsx";
import { createStore, useStore } from "./store.ts";
import "./toast.css";

const SHOWN_MS = 4000;
/** For one that has to be read with care, or acted on. */
const SHOWN_LONG_MS = 10_000;
const MOST_TOASTS = 3;

interface Toast {
  text: string;
  action?: { label: string; run: () => void };
  failed?: boolean;
}

const toasts = createStore<Toast[]>([]);

const dismiss = (gone: Toast) => toasts.set(toasts.get().filter((other) => other !== gone));

function show(next: Toast) {
  toasts.set([...toasts.get().filter(({ text }) => text !== next.text), next].slice(-MOST_TOASTS));
  setTimeout(() => dismiss(next), next.action || next.failed ? SHOWN_LONG_MS : SHOWN_MS);
}

export const toast = (text: string, action?: Toast["action"]) => show({ text, action });

/** For a request whose control has gone by the time that it fails, such as a menu's item. */
export const toastError = (error: unknown) =>
  show({ text: error instanceof Error ? error.message : String(error), failed: true });

/** Runs what a menu's item or a command does, and shows why if that fails. */
export const attempt = async (action: () => unknown) => {
  try {
    await action();
  } catch (error) {
    toastError(error);
  }
};

export function Toasts() {
  return (
    <div className="toasts" aria-live="polite">
      {useStore(toasts).map((each) => (
        <div key={each.text} className="toast">
          {each.failed && <CircleAlert className="tone-bad" />}
          <span>{each.text}</span>
          {each.action && (
            <button
              type="button"
              className="button quiet"
              onClick={() => {
                dismiss(each);
                void attempt(() => each.action?.run());
              }}
            >
              {each.action.label}
            </button>
          )}
          <IconButton label="Dismiss" icon={<X />} onClick={() => dismiss(each)} />
        </div>
      ))}
    </div>
  );
}
