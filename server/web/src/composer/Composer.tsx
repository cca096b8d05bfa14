import { ArrowUp, CornerDownLeft, Paperclip, TextCursorInput } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useOffers } from "../agents/agents.ts";
import type { Mode, NewMessage, Offers } from "../api/types.ts";
import { isBrowsing } from "../commands/browsing.ts";
import { useCommands } from "../commands/useCommands.ts";
import { pageContext, pageContextSent } from "../preview/bridge.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { hasKeyboard, withShortcut } from "../ui/keys.ts";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useAction } from "../ui/useAction.ts";
import { DraftAttachments } from "./attachments/DraftAttachments.tsx";
import { useDroppedFiles } from "./attachments/useDroppedFiles.ts";
import { uploadFiles, useUploads } from "./attachments/uploads.ts";
import { isEmpty } from "./draft.ts";
import { MessageInput } from "./MessageInput.tsx";
import { runShell } from "./requests.ts";
import { RivalDraft } from "./RivalDraft.tsx";
import { clearSent } from "./sent.ts";
import { useChoices } from "./useChoices.tsx";
import { useMode } from "./useMode.tsx";
import { useSyncedDraft } from "./useSyncedDraft.ts";
import "./composer.css";

/** Longer than a new chat waits for its remote. */
const SEND_LIMIT_MS = 45_000;

interface Props {
  /** The chat's id, or `new`. */
  draftKey: string;
  placeholder: string;
  /** Ids, for the commands and options that the agent last offered there. */
  project?: string;
  agent?: string;
  modes: Mode[];
  usualMode: Mode;
  /** What only a chat that has started has. */
  chat?: {
    offers: Offers | undefined;
    options: Record<string, string>;
    filesSeq: number;
    draftVersion: number;
    /** Whether a message would reach the running turn. */
    reachesTurn: boolean;
    setMode: (mode: Mode) => Promise<unknown>;
  };
  disabled?: boolean;
  /** Whether it can be sent with nothing in it. */
  takesEmpty?: boolean;
  onSend: (message: NewMessage, signal: AbortSignal) => Promise<unknown>;
  /** Controls that go beside Send. */
  actions?: ReactNode;
}

export function Composer({
  draftKey,
  placeholder,
  project,
  agent,
  modes,
  usualMode,
  chat,
  disabled,
  takesEmpty = false,
  onSend,
  actions,
}: Props) {
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const draft = useSyncedDraft(draftKey, chat?.draftVersion);
  const uploads = useUploads(draftKey);
  const isDropping = useDroppedFiles(draftKey);
  const projectOffers = useOffers(chat?.offers ? undefined : project, agent);
  const offers = chat?.offers ?? projectOffers;
  const choices = useChoices(offers?.options ?? [], chat?.options);
  const mode = useMode(modes, usualMode, chat?.setMode);
  const { run, pending, error } = useAction();

  const command = chat && draft.text.startsWith("!") ? draft.text.slice(1).trim() : undefined;
  const isShell = command !== undefined;
  const isComplete = takesEmpty || !isEmpty(draft);
  const canSend = !pending && !disabled && (isShell ? command !== "" : isComplete && uploads.length === 0);

  const [leavesPageOut, setLeavesPageOut] = useState(false);
  const isProse = !isShell && !isEmpty(draft) && !draft.text.startsWith("/");
  const takesPage = !leavesPageOut && isProse;
  const steers = Boolean(chat?.reachesTurn) && isProse;

  useEffect(() => {
    // A card or a row that the address names has the focus already.
    if (hasKeyboard() && !isBrowsing() && !document.activeElement?.closest(".card, .row, dialog"))
      input.current?.focus();
  }, []);
  useCommands([
    {
      id: "write",
      title: "Write a message",
      icon: <TextCursorInput />,
      shortcut: "Mod+I",
      run: () => input.current?.focus(),
    },
    { id: "attach", title: "Attach files", icon: <Paperclip />, run: () => picker.current?.click() },
  ]);

  async function send(steer: boolean) {
    // The draft stays until the server has it.
    const signal = AbortSignal.timeout(SEND_LIMIT_MS);
    if (isShell) {
      await runShell(draftKey, { id: draft.id, command }, signal);
      return clearSent(draftKey, { ...draft, attachments: [] });
    }
    const page = takesPage ? pageContext(draftKey) : undefined;
    const attachments = page ? [...draft.attachments, page] : draft.attachments;
    await onSend(
      { id: draft.id, text: draft.text, attachments, mode: mode.field, options: choices.options, steer },
      signal,
    );
    clearSent(draftKey, draft);
    if (page) pageContextSent(draftKey);
    setLeavesPageOut(false);
  }
  const submit = ({ queue = false } = {}) => canSend && void run(() => send(steers && !queue));

  return (
    <div className="composer">
      {isComplete && <Problem error={error} />}
      {draft.rival && <RivalDraft draftKey={draftKey} rival={draft.rival} />}
      <div className="composer-box" data-shell={isShell || undefined}>
        <DraftAttachments
          draftKey={draftKey}
          attachments={draft.attachments}
          uploads={uploads}
          // Asking again would change which errors count as sent.
          page={takesPage && !pending ? pageContext(draftKey) : undefined}
          onLeavePageOut={() => setLeavesPageOut(true)}
        />
        <MessageInput
          input={input}
          draftKey={draftKey}
          text={draft.text}
          placeholder={placeholder}
          commands={offers?.commands ?? []}
          files={chat && !isShell ? { chatId: draftKey, filesSeq: chat.filesSeq } : undefined}
          onSubmit={submit}
        />
        {steers && (
          <p className="steer-hint">
            Goes to the agent as it works.
            <button
              type="button"
              className="text-button"
              title={withShortcut("Send it after this turn", "Alt+Enter")}
              disabled={!canSend}
              onClick={() => submit({ queue: true })}
            >
              Queue instead
            </button>
          </p>
        )}
        <div className="composer-controls">
          {isShell ? (
            <p className="composer-options">Runs in the container. The agent sees its output.</p>
          ) : (
            <>
              <IconButton label="Attach files" icon={<Paperclip />} onClick={() => picker.current?.click()} />
              <div className="composer-options">
                {mode.control}
                {choices.controls}
              </div>
            </>
          )}
          {actions}
          <IconButton
            className="primary"
            label={isShell ? "Run" : "Send"}
            icon={pending ? <Spinner /> : isShell ? <CornerDownLeft /> : <ArrowUp />}
            disabled={!canSend}
            onClick={() => submit()}
          />
        </div>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            uploadFiles(draftKey, target.files ?? []);
            target.value = "";
          }}
        />
        {isDropping && <p className="drop-hint">Drop to attach</p>}
      </div>
    </div>
  );
}
