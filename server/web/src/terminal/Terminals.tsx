import { Accessibility, Lock, Plus, RotateCw, SquareTerminal, X } from "lucide-react";
import { useState } from "react";
import { type PaneProps, useOpenChat } from "../chat/openChat.ts";
import { usePaneQuery } from "../chat/usePaneQuery.ts";
import { useCommands } from "../commands/useCommands.ts";
import { restartServers } from "../preview/requests.ts";
import { Boundary } from "../ui/Boundary.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { Kbd } from "../ui/Kbd.tsx";
import { lazily } from "../ui/lazy.ts";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";
import { useAction } from "../ui/useAction.ts";
import { LEAVE_SHORTCUT } from "./keys.ts";
import { focusTab, TerminalTabs, titleOf } from "./TerminalTabs.tsx";
import { useTerminals } from "./useTerminals.ts";
import "./terminal.css";

const TerminalView = lazily("TerminalView", () => import("./TerminalView.tsx"));

/** Off until asked for: it slows output, and upsets some phones' keyboards. */
const screenReaderMode = createStored("terminal-screen-reader", false);

export function Terminals(props: PaneProps) {
  if (useOpenChat().canSteer) return <OwnTerminals {...props} />;
  return (
    <Placeholder icon={<Lock />} title="No terminals">
      <p>
        {props.transcript.archive
          ? "Nothing runs in an archived chat."
          : "Only those who can steer this chat can use its terminals and logs."}
      </p>
    </Placeholder>
  );
}

function OwnTerminals({ chat, transcript, shown }: PaneProps) {
  const { show } = useOpenChat();
  const { terminals, error, refresh, open, close } = useTerminals(chat.id, transcript, shown);
  const wanted = usePaneQuery(shown).id;
  const selected = terminals?.find(({ id }) => id === wanted) ?? terminals?.[0];
  const action = useAction();
  const forScreenReader = useStore(screenReaderMode);
  const [newest, setNewest] = useState<string>();

  function select(id: string, { isNew } = { isNew: false }) {
    setNewest(isNew ? id : undefined);
    show("terminal", { id });
  }

  // One that has been seen stays attached, and so keeps its screen and its place.
  const [seen, setSeen] = useState<string[]>([]);
  if (selected && !seen.includes(selected.id)) setSeen([...seen, selected.id]);

  const openShell = () => action.run(async () => select((await open()).id, { isNew: true }));
  const restart = () => action.run(() => restartServers(chat.id));
  useCommands([shown && { id: "new-shell", title: "New shell", icon: <Plus />, run: openShell }]);

  if (!terminals) {
    if (!error) return <Loading />;
    return <NotLoaded title="The terminals could not be listed" error={error} />;
  }
  if (!selected) {
    return (
      <Placeholder icon={<SquareTerminal />} title="Nothing is running">
        <p>A shell works on the same files as the agent. Dev servers’ logs appear here too.</p>
        <button type="button" className="button" disabled={action.pending} onClick={openShell}>
          {action.pending ? <Spinner /> : <Plus />} New shell
        </button>
        <Problem error={action.error} />
      </Placeholder>
    );
  }
  return (
    <>
      <div className="pane-bar terminal-bar">
        <TerminalTabs terminals={terminals} selected={selected} onSelect={select} />
        <IconButton label="New shell" icon={<Plus />} disabled={action.pending} onClick={openShell} />
        <span className="spacer" />
        <span className="leave-hint">
          <Kbd shortcut={LEAVE_SHORTCUT} /> to leave
        </span>
        <IconButton
          label="Screen reader mode"
          icon={<Accessibility />}
          pressed={forScreenReader}
          onClick={() => screenReaderMode.set(!forScreenReader)}
        />
        {selected.kind === "log" ? (
          <IconButton
            label="Restart the dev servers"
            icon={action.pending ? <Spinner /> : <RotateCw />}
            disabled={action.pending}
            onClick={restart}
          />
        ) : (
          <IconButton label="Close this shell" icon={<X />} onClick={() => action.run(() => close(selected.id))} />
        )}
      </div>
      <Problem error={action.error} />
      {terminals
        .filter(({ id }) => seen.includes(id))
        .map((terminal) => (
          <div
            key={terminal.id}
            className="terminal-page"
            role="tabpanel"
            aria-label={titleOf(terminal)}
            hidden={terminal !== selected}
          >
            <Boundary>
              <TerminalView
                terminal={terminal}
                isNew={terminal === selected && terminal.id === newest}
                forScreenReader={forScreenReader}
                onExit={refresh}
                onLeave={() => focusTab(terminal.id)}
              />
            </Boundary>
          </div>
        ))}
    </>
  );
}
