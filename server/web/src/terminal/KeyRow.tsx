import type { Terminal as Xterm } from "@xterm/xterm";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";

const ESC = "\u001b";
const ARROWS = [
  ["Left", "D", <ArrowLeft key="" />],
  ["Down", "B", <ArrowDown key="" />],
  ["Up", "A", <ArrowUp key="" />],
  ["Right", "C", <ArrowRight key="" />],
] as const;

/** What a key types with Ctrl held. Undefined for one that it does not change. */
export const withCtrl = (key: string) =>
  /^[@-_a-z ]$/.test(key) ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : undefined;

interface Props {
  xterm: () => Xterm | undefined;
  isCtrlHeld: boolean;
  onCtrl: () => void;
}

/** The keys that a phone's keyboard lacks. Ctrl holds for the next key. */
export function KeyRow({ xterm, isCtrlHeld, onCtrl }: Props) {
  const type = (keys: string) => xterm()?.input(keys);
  const arrow = (letter: string) => type(`${ESC}${xterm()?.modes.applicationCursorKeysMode ? "O" : "["}${letter}`);
  const key = (label: string, content: ReactNode, onClick: () => void, isPressed?: boolean) => (
    // The focus stays in the terminal, which keeps the keyboard up.
    <button
      key={label}
      type="button"
      className="button"
      aria-label={label}
      aria-pressed={isPressed}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
    >
      {content}
    </button>
  );
  return (
    <div className="key-row">
      {key("Esc", "Esc", () => type(ESC))}
      {key("Tab", "Tab", () => type("\t"))}
      {key("Ctrl", "Ctrl", onCtrl, isCtrlHeld)}
      {ARROWS.map(([label, letter, icon]) => key(label, icon, () => arrow(letter)))}
    </div>
  );
}
