import { ScrollText, SquareTerminal } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { Terminal } from "../api/types.ts";
import { tabBeside } from "../ui/keys.ts";

export const titleOf = ({ kind, name }: Terminal) => (kind === "shell" ? `Shell ${name}` : name);
export const focusTab = (id: string) => document.getElementById(`terminal-tab-${id}`)?.focus();

interface Props {
  terminals: Terminal[];
  selected: Terminal;
  onSelect: (id: string) => void;
}

export function TerminalTabs({ terminals, selected, onSelect }: Props) {
  function moveWithArrows({ key }: KeyboardEvent) {
    const next = tabBeside(terminals, selected, key);
    if (!next) return;
    onSelect(next.id);
    focusTab(next.id);
  }

  return (
    <div className="terminal-tabs" role="tablist" aria-label="Shells and logs">
      {terminals.map((terminal) => (
        <button
          key={terminal.id}
          id={`terminal-tab-${terminal.id}`}
          type="button"
          role="tab"
          className="button quiet"
          aria-selected={terminal === selected}
          tabIndex={terminal === selected ? 0 : -1}
          onClick={() => onSelect(terminal.id)}
          onKeyDown={moveWithArrows}
        >
          {terminal.kind === "shell" ? <SquareTerminal /> : <ScrollText />}
          {titleOf(terminal)}
        </button>
      ))}
    </div>
  );
}
