import { Keyboard } from "lucide-react";
import { Dialog } from "../ui/Dialog.tsx";
import { Kbd } from "../ui/Kbd.tsx";
import { useStore } from "../ui/store.ts";
import { useOverlay } from "../ui/useOverlay.ts";
import { singleKeyShortcuts } from "./shortcuts.ts";
import { type Command, currentCommands, useCommands } from "./useCommands.ts";

/** Lists the shortcuts that work on the present screen. */
export function ShortcutSheet() {
  const { content: commands, open, close } = useOverlay<Command[]>();
  const singleKeys = useStore(singleKeyShortcuts);
  useCommands([
    {
      id: "shortcuts",
      title: "Keyboard shortcuts",
      icon: <Keyboard />,
      shortcut: "?",
      run: () => open(currentCommands()),
    },
  ]);
  if (!commands) return null;
  return (
    <Dialog title="Keyboard shortcuts" onClose={close} light>
      <p>Single keys work outside text fields. Esc leaves a field.</p>
      <dl className="shortcuts">
        {commands.map(
          ({ id, title, shortcut }) =>
            shortcut && (
              <div key={id}>
                <dt>{title}</dt>
                <dd>
                  <Kbd shortcut={shortcut} />
                </dd>
              </div>
            ),
        )}
      </dl>
      <div className="shortcuts-foot">
        <label>
          <input
            type="checkbox"
            checked={singleKeys}
            onChange={(event) => singleKeyShortcuts.set(event.target.checked)}
          />
          Use single keys
        </label>
        <button type="button" className="button" onClick={close} data-autofocus>
          Close
        </button>
      </div>
    </Dialog>
  );
}
