import {
  type ClipboardEvent,
  type KeyboardEvent,
  type RefObject,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { SlashCommand } from "../api/types.ts";
import { isComposing } from "../ui/keys.ts";
import { uploadFiles } from "./attachments/uploads.ts";
import { attachToDraft, changeDraft } from "./drafts.ts";
import { GrowingText } from "./GrowingText.tsx";
import { complete, stillMentioned, triggerAt } from "./mentions.ts";
import { type FileSource, Suggestions, useSuggestions } from "./Suggestions.tsx";
import { isSendKey } from "./typing.ts";

interface Props {
  input: RefObject<HTMLTextAreaElement | null>;
  draftKey: string;
  text: string;
  placeholder: string;
  commands: SlashCommand[];
  files: FileSource | undefined;
  onSubmit: (how: { queue: boolean }) => void;
}

/** The text of a draft, with completion of `/commands` and `@files`. */
export function MessageInput({ input, draftKey, text, placeholder, commands, files, onSubmit }: Props) {
  const list = useId();
  // Undefined when nothing is to be suggested: without the focus, or after Escape.
  const [caret, setCaret] = useState<number>();
  const [chosen, setChosen] = useState(0);
  const trigger = caret === undefined ? undefined : triggerAt(text, caret);
  const { suggestions, note } = useSuggestions(trigger, commands, files);
  const active = Math.min(chosen, suggestions.length - 1);

  const nextCaret = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (nextCaret.current !== undefined) input.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  }, [input, text]);

  function write(next: string, at: number) {
    changeDraft(draftKey, (draft) => ({
      text: next,
      attachments: stillMentioned(draft.attachments, draft.text, next),
    }));
    setCaret(at);
    setChosen(0);
  }

  function accept(value: string) {
    if (!trigger) return;
    const next = complete(text, trigger, value);
    nextCaret.current = next.caret;
    write(next.text, next.caret);
    if (trigger.sign === "@") attachToDraft(draftKey, { type: "file", path: value });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    const suggestion = suggestions[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (suggestion && step) setChosen((active + step + suggestions.length) % suggestions.length);
    else if (suggestion && (event.key === "Enter" || event.key === "Tab") && !event.shiftKey) accept(suggestion.value);
    else if ((suggestion || note) && event.key === "Escape") setCaret(undefined);
    else if (isSendKey(event)) onSubmit({ queue: event.altKey });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onPaste(event: ClipboardEvent) {
    const { files: pasted, types } = event.clipboardData;
    // Text copied from a document comes with a picture of itself.
    if (pasted.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    uploadFiles(draftKey, pasted);
  }

  const hint = commands.find(({ name }) => text === `/${name} `)?.hint;
  return (
    <>
      <Suggestions id={list} suggestions={suggestions} note={note} active={active} onAccept={accept} />
      <GrowingText
        className="message-input"
        ref={input}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={active >= 0 ? list : undefined}
        aria-activedescendant={active >= 0 ? `${list}-${active}` : undefined}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => write(target.value, target.selectionStart)}
        onSelect={({ currentTarget }) =>
          setCaret((known) => (known === undefined ? known : currentTarget.selectionStart))
        }
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      >
        {hint && (
          <p className="command-hint">
            <span aria-hidden>{text}</span>
            {hint}
          </p>
        )}
      </GrowingText>
    </>
  );
}
