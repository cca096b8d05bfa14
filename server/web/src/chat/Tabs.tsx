import { AppWindow, FileDiff, MessageSquare } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";

const TABS = {
  chat: { label: "Chat", icon: <MessageSquare /> },
  preview: { label: "Preview", icon: <AppWindow /> },
  changes: { label: "Changes", icon: <FileDiff /> },
};
const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export type Tab = keyof typeof TABS;

interface Props {
  tabs: Tab[];
  selected: Tab;
  changedFiles: number;
  needsAnswer: boolean;
  onSelect: (tab: Tab) => void;
}

export function Tabs({ tabs, selected, changedFiles, needsAnswer, onSelect }: Props) {
  function moveWithArrows({ key }: KeyboardEvent) {
    const step = ARROW_STEPS[key];
    const next = step && tabs.at((tabs.indexOf(selected) + step) % tabs.length);
    if (!next) return;
    onSelect(next);
    document.getElementById(`${next}-tab`)?.focus();
  }

  return (
    <div className="tabs" role="tablist" aria-label="Views">
      {tabs.map((tab) => (
        <button
          key={tab}
          id={`${tab}-tab`}
          type="button"
          role="tab"
          aria-selected={tab === selected}
          aria-controls={`${tab}-panel`}
          tabIndex={tab === selected ? 0 : -1}
          onClick={() => onSelect(tab)}
          onKeyDown={moveWithArrows}
        >
          {TABS[tab].icon}
          {TABS[tab].label}
          {tab === "changes" && changedFiles > 0 && <span className="badge">{changedFiles}</span>}
          {tab === "chat" && needsAnswer && <span className="attention-dot" />}
        </button>
      ))}
    </div>
  );
}

/** Mounts its content when first shown, so that an unseen preview wakes nothing, and then keeps it. */
export function Panel({
  name,
  shown,
  isTab,
  children,
}: {
  name: Tab;
  shown: boolean;
  isTab: boolean;
  children: ReactNode;
}) {
  const [wasShown, setWasShown] = useState(shown);
  if (shown && !wasShown) setWasShown(true);
  return (
    <section
      id={`${name}-panel`}
      className={`panel ${name}-panel`}
      role={isTab ? "tabpanel" : undefined}
      aria-label={TABS[name].label}
      hidden={!shown}
    >
      {wasShown && children}
    </section>
  );
}
