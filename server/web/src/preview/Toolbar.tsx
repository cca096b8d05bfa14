import {
  ArrowLeft,
  ArrowRight,
  ExternalLink,
  Maximize2,
  Minimize2,
  Palette,
  RotateCcw,
  RotateCw,
  SquareDashedMousePointer,
} from "lucide-react";
import { useOpenChat } from "../chat/openChat.ts";
import { type Command, useCommands } from "../commands/useCommands.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Menu } from "../ui/Menu.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { useStore } from "../ui/store.ts";
import { AddressBar } from "./AddressBar.tsx";
import { chosenDevice, DEVICES } from "./devices.tsx";
import { ErrorBadge } from "./ErrorBadge.tsx";
import { useLink, usePage } from "./link.ts";
import { openInNewTab, restartServers } from "./requests.ts";
import { canTraverse } from "./trail.ts";

interface Switch {
  isOn: boolean;
  toggle: () => void;
}

interface Props {
  shown: boolean;
  isReady: boolean;
  picking: Switch;
  panel: Switch;
  fullWindow: Switch;
  reload: () => void;
}

/** What is `roomy-only` is in the menu too, for a phone or a narrow stage. */
export function Toolbar({ shown, isReady, picking, panel, fullWindow, reload }: Props) {
  const { id, canSteer } = useOpenChat();
  const link = useLink();
  const [trail, isConnected, isLoading] = [usePage("trail"), usePage("isConnected"), usePage("isLoading")];
  const device = useStore(chosenDevice);

  const actions = {
    back: { title: "Page back", icon: <ArrowLeft />, disabled: !canTraverse(trail, -1), run: () => link.goBy(-1) },
    forward: { title: "Page forward", icon: <ArrowRight />, disabled: !canTraverse(trail, 1), run: () => link.goBy(1) },
    reload: { title: "Reload the page", icon: <RotateCw />, shortcut: "R", disabled: !isReady, run: reload },
    pick: {
      title: "Pick an element",
      icon: <SquareDashedMousePointer />,
      shortcut: "P",
      disabled: !isConnected,
      run: picking.toggle,
    },
    panel: { title: "Design and changed files", icon: <Palette />, shortcut: "D", run: panel.toggle },
    full: {
      title: fullWindow.isOn ? "Leave full window" : "Full window",
      icon: fullWindow.isOn ? <Minimize2 /> : <Maximize2 />,
      shortcut: fullWindow.isOn ? "Escape" : "F",
      run: fullWindow.toggle,
    },
    tab: { title: "Open in a new tab", icon: <ExternalLink />, run: () => openInNewTab(id, link.route()) },
    restart: { title: "Restart the dev servers", icon: <RotateCcw />, run: () => restartServers(id) },
  } satisfies Record<string, Action>;

  const offered: [string, Action][] = Object.entries(actions).filter(([name]) => canSteer || name !== "restart");
  useCommands(offered.map(([name, action]) => shown && !action.disabled && { ...action, id: `preview.${name}` }));

  const sizes = DEVICES.map(({ value, text, icon }) => {
    return { title: text, icon, checked: value === device, run: () => chosenDevice.set(value) };
  });
  return (
    <div className="preview-bar" data-loading={isLoading}>
      <ActionIcon action={actions.back} />
      <ActionIcon action={actions.forward} className="roomy-only" />
      <ActionIcon action={actions.reload} />
      <AddressBar reload={reload} />
      <ErrorBadge />
      <div className="roomy-only">
        <Segmented label="Device width" options={DEVICES} value={device} onChange={chosenDevice.set} />
      </div>
      <ActionIcon action={actions.pick} pressed={picking.isOn} className="pick-button" />
      <ActionIcon action={actions.panel} pressed={panel.isOn} />
      <ActionIcon action={actions.full} className={fullWindow.isOn ? undefined : "roomy-only"} />
      <Menu
        label="More for the page"
        items={[
          actions.forward,
          actions.full,
          actions.tab,
          "separator",
          ...sizes,
          "separator",
          canSteer && actions.restart,
        ]}
      />
    </div>
  );
}

type Action = Omit<Command, "id"> & { disabled?: boolean };

function ActionIcon({ action, ...props }: { action: Action; pressed?: boolean; className?: string }) {
  const { title, icon, shortcut, disabled, run } = action;
  return <IconButton label={title} icon={icon} shortcut={shortcut} disabled={disabled} onClick={run} {...props} />;
}
