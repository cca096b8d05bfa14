import type { KeyboardEvent } from "react";
import type { Chat } from "../api/types.ts";
import { isHeldUp } from "../chat-list/groups.ts";
import { tabBeside, withShortcut } from "../ui/keys.ts";
import { type View, VIEWS } from "./views.tsx";

interface Props {
  chat: Chat;
  tabs: View[];
  /** May be none of the tabs. */
  selected: View;
  onSelect: (view: View) => void;
}

export function Tabs({ chat, tabs, selected, onSelect }: Props) {
  function moveWithArrows(from: View, { key }: KeyboardEvent) {
    const next = tabBeside(tabs, from, key);
    if (!next) return;
    onSelect(next);
    document.getElementById(`${next}-tab`)?.focus();
  }

  const focusable = tabs.includes(selected) ? selected : tabs[0];
  return (
    <div className="tabs" role="tablist" aria-label="Views">
      {tabs.map((tab) => (
        <button
          key={tab}
          id={`${tab}-tab`}
          className="tab"
          type="button"
          role="tab"
          title={withShortcut(VIEWS[tab].label, VIEWS[tab].shortcut)}
          aria-selected={tab === selected}
          aria-controls={`${tab}-panel`}
          tabIndex={tab === focusable ? 0 : -1}
          onClick={() => onSelect(tab)}
          onKeyDown={(event) => moveWithArrows(tab, event)}
        >
          {VIEWS[tab].icon}
          <span className="tab-label">{VIEWS[tab].label}</span>
          {tab === "changes" && chat.changes.files > 0 && <span className="badge">{chat.changes.files}</span>}
          {tab === "chat" && isHeldUp(chat) && <span className="attention-dot" />}
        </button>
      ))}
    </div>
  );
}
