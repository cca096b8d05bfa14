import { Ellipsis, PanelRightClose } from "lucide-react";
import type { Chat } from "../api/types.ts";
import { useCommands } from "../commands/useCommands.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Menu } from "../ui/Menu.tsx";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useOpenChat } from "./openChat.ts";
import { Tabs } from "./Tabs.tsx";
import { type View, VIEWS } from "./views.tsx";
import "./view-bar.css";

export const PHONE_TABS: View[] = ["chat", "preview", "changes"];

interface Props {
  chat: Chat;
  /** Every view but the chat. */
  stages: View[];
  shown: View;
  /** Absent if the stage cannot be closed. */
  onClose?: () => void;
}

/** The way between a chat's views: above the stage at a desk, and at the foot of a phone's screen. */
export function ViewBar({ chat, stages, shown, onClose }: Props) {
  const isPhone = useIsPhone();
  const { show } = useOpenChat();
  const entry = (view: View) => ({ ...VIEWS[view], title: VIEWS[view].label, run: () => show(view) });
  useCommands([
    ...stages.map((view) => ({ ...entry(view), id: `show-${view}`, title: `Show ${VIEWS[view].label}` })),
    onClose && {
      id: "close-stage",
      title: "Show only the chat",
      icon: <PanelRightClose />,
      shortcut: "0",
      run: onClose,
    },
  ]);

  const others = stages.filter((view) => !PHONE_TABS.includes(view));
  const other = others.includes(shown) ? VIEWS[shown] : undefined;
  return (
    <div className="view-bar">
      <Tabs chat={chat} tabs={isPhone ? PHONE_TABS : stages} selected={shown} onSelect={show} />
      {isPhone && (
        <Menu
          label={other ? `More views, showing ${other.label}` : "More views"}
          className={other ? "tab selected" : "tab"}
          trigger={
            <>
              {other?.icon ?? <Ellipsis />}
              <span className="tab-label">{other?.label ?? "More"}</span>
            </>
          }
          items={others.map(entry)}
        />
      )}
      {onClose && <IconButton label="Show only the chat" icon={<PanelRightClose />} shortcut="0" onClick={onClose} />}
    </div>
  );
}
