import { FileCode, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { Kbd } from "../../ui/Kbd.tsx";
import type { Picking } from "./usePicking.ts";
import "./picking.css";

/** It holds the focus while the person picks. A mouse needs only its hints; a finger needs its buttons. */
export function PickBar({ picking: { label, step, take, press, toggle } }: { picking: Picking }) {
  const { canSteer } = useOpenChat();
  const bar = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    bar.current?.focus();
    return () => void (opener instanceof HTMLButtonElement && opener.focus());
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const pressesButton = event.key === "Enter" && event.target !== event.currentTarget;
    if (!pressesButton && press(event)) event.preventDefault();
  }

  return (
    <div className="pick-bar" ref={bar} role="toolbar" aria-label="Picker" tabIndex={-1} onKeyDown={onKeyDown}>
      <output className="truncate" data-empty={!label}>
        {label || (
          <>
            <span className="for-mouse">Point at an element</span>
            <span className="for-touch">Tap an element</span>
          </>
        )}
      </output>
      <p className="pick-hints for-mouse">
        <span>
          <Kbd shortcut="ArrowUp+ArrowDown+←+→" /> move
        </span>
        <span>
          <Kbd shortcut="Enter" /> {canSteer ? "attach" : "open source"}
        </span>
        {canSteer && (
          <span>
            <Kbd shortcut="Alt+click" /> open source
          </span>
        )}
      </p>
      <IconButton label="Stop picking" shortcut="Escape" icon={<X />} onClick={toggle} />
      <div className="pick-actions for-touch">
        <button type="button" className="button" disabled={!label} onClick={() => step("parent")}>
          Widen
        </button>
        <button type="button" className="button" disabled={!label} onClick={() => step("child")}>
          Narrow
        </button>
        <IconButton label="Open its source" icon={<FileCode />} disabled={!label} onClick={() => take(true)} />
        {canSteer && (
          <button type="button" className="button primary" disabled={!label} onClick={() => take(false)}>
            Add to message
          </button>
        )}
      </div>
    </div>
  );
}
