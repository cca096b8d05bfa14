import { ArrowUp, ShieldCheck } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Mode, NewMessage } from "../api/types.ts";
import { Problem } from "../ui/Problem.tsx";
import { Select } from "../ui/Select.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { editDraft, useDraft } from "./drafts.ts";
import "./composer.css";

const MODE_NAMES: Record<Mode, string> = { auto: "Auto", ask: "Ask first" };
/** Longer than a new chat waits for its remote. */
const SEND_LIMIT_MS = 45_000;

// An on-screen keyboard has no Shift+Enter, and should not open unasked.
const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

interface Props {
  draftKey: string;
  placeholder: string;
  modes: Mode[];
  usualMode: Mode;
  disabled?: boolean;
  onSend: (message: NewMessage, signal: AbortSignal) => Promise<unknown>;
  /** Controls that go before the mode. */
  children?: ReactNode;
  /** Controls that go beside Send. */
  actions?: ReactNode;
}

export function Composer({ draftKey, placeholder, modes, usualMode, disabled, onSend, children, actions }: Props) {
  const input = useRef<HTMLTextAreaElement>(null);
  const draft = useDraft(draftKey);
  const [chosenMode, setChosenMode] = useState<Mode>();
  const { run, pending, error } = useAction();
  const mode = chosenMode ?? usualMode;
  const hasModes = modes.length > 1;
  const canSend = Boolean(draft?.text.trim()) && !pending && !disabled;

  useEffect(() => {
    if (hasKeyboard()) input.current?.focus();
  }, []);

  useLayoutEffect(() => {
    if (input.current) fitToText(input.current);
  }, [draft]);

  function send() {
    if (!draft || !canSend) return;
    void run(async () => {
      await onSend(
        { id: draft.id, text: draft.text, attachments: draft.attachments, mode: hasModes ? mode : undefined },
        AbortSignal.timeout(SEND_LIMIT_MS),
      );
      // The text stays until the server has it, and whatever was typed meanwhile stays after that.
      editDraft(draftKey, (text) => (text.startsWith(draft.text) ? text.slice(draft.text.length) : text));
    });
  }

  function sendOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    if (!hasKeyboard() && !event.metaKey && !event.ctrlKey) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer">
      <Problem error={error} />
      <div className="composer-box">
        <textarea
          ref={input}
          aria-label="Message"
          placeholder={placeholder}
          rows={1}
          value={draft?.text ?? ""}
          onChange={(event) => editDraft(draftKey, () => event.target.value)}
          onKeyDown={sendOnEnter}
        />
        <div className="composer-controls">
          <div className="composer-options">
            {children}
            {hasModes && (
              <Select
                label="Mode"
                icon={<ShieldCheck />}
                value={mode}
                options={modes.map((value) => ({ value, text: MODE_NAMES[value] }))}
                onChange={setChosenMode}
              />
            )}
          </div>
          {actions}
          <button
            type="button"
            className="icon-button primary"
            aria-label="Send"
            title="Send"
            disabled={!canSend}
            onClick={send}
          >
            {pending ? <Spinner /> : <ArrowUp />}
          </button>
        </div>
      </div>
    </div>
  );
}

function fitToText(input: HTMLTextAreaElement) {
  input.style.height = "";
  // A hidden one measures nothing.
  if (input.scrollHeight > 0) input.style.height = `${input.scrollHeight}px`;
}
