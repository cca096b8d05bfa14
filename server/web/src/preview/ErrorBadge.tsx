import { CircleAlert } from "lucide-react";
import { AskAgent } from "../chat/AskAgent.tsx";
import { fixPageErrors } from "../chat/prompts.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { count } from "../ui/text.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { markTold } from "./context.ts";
import { useLink, usePage } from "./link.ts";

export function ErrorBadge() {
  const link = useLink();
  const errors = usePage("errors");
  const { content: isOpen, open, close } = useOverlay<true>();
  if (errors.length === 0) {
    if (isOpen) close();
    return null;
  }

  const label = count(errors.length, "page error");
  const texts = errors.map(({ text }) => text);
  function onSent() {
    markTold(errors);
    close();
  }
  return (
    <>
      <button type="button" className="error-badge" aria-label={label} title={label} onClick={() => open(true)}>
        <CircleAlert /> {errors.length}
      </button>
      {isOpen && (
        <Dialog title={label} onClose={close} light>
          <p>Since the page last loaded or was updated.</p>
          {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls */}
          <ul className="page-errors" aria-label="Errors" tabIndex={0}>
            {texts.map((text) => (
              <li key={text}>
                <pre>{text}</pre>
              </li>
            ))}
          </ul>
          <div className="button-row">
            <button type="button" className="button" onClick={link.clearErrors}>
              Clear
            </button>
            <AskAgent prompt={fixPageErrors(link.route(), texts)} onSent={onSent}>
              Ask the agent to fix
            </AskAgent>
          </div>
        </Dialog>
      )}
    </>
  );
}
