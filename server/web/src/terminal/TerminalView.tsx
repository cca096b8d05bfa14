import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Terminal } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { copyText } from "../ui/clipboard.ts";
import { isPressed } from "../ui/keys.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { attempt } from "../ui/toast.tsx";
import { KeyRow, withCtrl } from "./KeyRow.tsx";
import { LEAVE_SHORTCUT } from "./keys.ts";
import { type Connection, startSession } from "./session.ts";

interface Props {
  terminal: Terminal;
  /** Whether it takes the focus as it opens. */
  isNew: boolean;
  forScreenReader: boolean;
  onExit: () => void;
  onLeave: () => void;
}

export function TerminalView({ terminal: { id, kind, name }, isNew, forScreenReader, onExit, onLeave }: Props) {
  const chat = useOpenChat();
  const parent = useRef<HTMLDivElement>(null);
  const session = useRef<ReturnType<typeof startSession>>(undefined);
  const [connection, setConnection] = useState<Connection>("replaying");
  const [isCtrlHeld, setIsCtrlHeld] = useState(false);

  const exited = useEffectEvent(onExit);
  const mapKeys = useEffectEvent((keys: string) => {
    setIsCtrlHeld(false);
    return (isCtrlHeld && withCtrl(keys)) || keys;
  });
  /** False leaves the key to the browser. */
  const takesKey = useEffectEvent((event: KeyboardEvent) => {
    const selection = session.current?.xterm.getSelection();
    const isCopy = selection && (isPressed("Mod+C", event) || isPressed("Mod+Shift+C", event));
    const isLeave = isPressed(LEAVE_SHORTCUT, event);
    if (!isCopy && !isLeave) return kind === "shell" || (event.shiftKey && event.key.startsWith("Page"));
    event.preventDefault();
    if (event.type !== "keydown") return false;
    if (isLeave) onLeave();
    else void attempt(() => copyText(selection ?? ""));
    // So that the next Ctrl-C interrupts.
    session.current?.xterm.clearSelection();
    return false;
  });

  useEffect(() => {
    if (!parent.current) return;
    const hooks = { onConnection: setConnection, onExit: () => exited(), mapKeys: (keys: string) => mapKeys(keys) };
    const { xterm, end } = (session.current = startSession(parent.current, chat.id, { id, kind, name }, hooks));
    xterm.attachCustomKeyEventHandler((event) => takesKey(event));
    xterm.textarea?.setAttribute("aria-label", kind === "log" ? `Log of ${name}` : "Terminal input");
    xterm.textarea?.setAttribute("aria-description", "Press Shift and Escape to leave");
    return end;
  }, [chat.id, id, kind, name]);

  useEffect(() => {
    if (session.current) session.current.xterm.options.screenReaderMode = forScreenReader;
  }, [forScreenReader]);

  useEffect(() => {
    if (isNew) session.current?.xterm.focus();
  }, [isNew]);

  function holdCtrl() {
    setIsCtrlHeld(!isCtrlHeld);
    session.current?.xterm.focus();
  }

  return (
    <>
      <div className="terminal-screen" aria-busy={connection !== "live"}>
        <div ref={parent} />
      </div>
      {connection === "reconnecting" && (
        <output className="terminal-notice">
          <Spinner /> Reconnecting
        </output>
      )}
      {kind === "shell" && <KeyRow xterm={() => session.current?.xterm} isCtrlHeld={isCtrlHeld} onCtrl={holdCtrl} />}
    </>
  );
}
