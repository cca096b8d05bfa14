import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { MODES } from "../agents/modes.tsx";
import type { Mode } from "../api/types.ts";
import { useCommands } from "../commands/useCommands.ts";
import { Menu } from "../ui/Menu.tsx";

/** The mode's control, and the `mode` of the next message. With `save` it is a chat's, and changes at once. */
export function useMode(modes: Mode[], usual: Mode, save?: (mode: Mode) => Promise<unknown>) {
  // A choice lasts until the chat's mode changes, from any device.
  const [made, setMade] = useState<{ usual: Mode; mode?: Mode }>({ usual });
  if (made.usual !== usual) setMade({ usual });
  const chosen = modes.find((each) => each === made.mode);
  const mode = chosen ?? usual;

  async function choose(next: Mode) {
    if (next === mode) return;
    setMade({ usual, mode: next });
    try {
      await save?.(next);
    } catch (error) {
      setMade({ usual });
      throw error;
    }
  }
  useCommands(
    modes.map(
      (each) =>
        each !== mode && {
          id: `mode ${each}`,
          title: `Switch to ${MODES[each].name} mode`,
          icon: MODES[each].icon,
          run: () => choose(each),
        },
    ),
  );

  const { name, icon } = MODES[mode];
  const control = modes.length > 1 && (
    <Menu
      label={`Mode: ${name}`}
      className="select mode"
      trigger={
        <>
          {icon}
          <span>{name}</span>
          <ChevronDown />
        </>
      }
      items={modes.map((each) => ({
        title: MODES[each].name,
        detail: MODES[each].meaning,
        icon: MODES[each].icon,
        checked: each === mode,
        run: () => choose(each),
      }))}
    />
  );
  // A chat's message names no mode otherwise, so that a tab that is behind cannot bring an old one back.
  return { field: save || modes.length < 2 ? chosen : mode, control };
}
