import { ChevronDown } from "lucide-react";
import { useOpenChat } from "../chat/openChat.ts";
import { Menu } from "../ui/Menu.tsx";

/** With neither, all that differs from the trunk. */
export interface Scope {
  turn: number | undefined;
  commit: string | undefined;
}

export function ScopeMenu({ turn, commit, turns }: Scope & { turns: number }) {
  const chat = useOpenChat();
  const isLastTurn = turn === turns;
  const name = commit
    ? `Commit ${commit.slice(0, 7)}`
    : turn === undefined
      ? "All changes"
      : isLastTurn
        ? "Last turn"
        : `Turn ${turn}`;
  return (
    <Menu
      label={`Showing: ${name}`}
      className="button quiet scope"
      trigger={
        <>
          {name} <ChevronDown />
        </>
      }
      items={[
        {
          title: `All changes since ${chat.trunk}`,
          checked: !commit && turn === undefined,
          run: () => chat.show("changes", {}),
        },
        turns > 0 && { title: "Last turn", checked: isLastTurn, run: () => chat.showTurn(turns) },
        "separator",
        { title: "Another turn or a commit…", run: () => chat.show("history", {}) },
      ]}
    />
  );
}
