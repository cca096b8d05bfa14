import { isComposing, isPressed } from "../ui/keys.ts";
import { createStored } from "../ui/stored.ts";
import { attempt } from "../ui/toast.tsx";
import { currentCommands } from "./useCommands.ts";

/** Speech input and some screen readers need them off. */
export const singleKeyShortcuts = createStored("single-key-shortcuts", true);

const TAKES_TEXT = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true]";

/** Gets only the keys that nothing nearer the focus, such as the editor or a terminal, has used. */
export function runShortcut(event: KeyboardEvent) {
  if (event.defaultPrevented || isComposing(event) || !event.key || document.querySelector("dialog:modal")) return;
  const field = event.target instanceof HTMLElement ? event.target.closest<HTMLElement>(TAKES_TEXT) : null;
  const isOn = (shortcut: string) =>
    shortcut.startsWith("Mod+") || (!field && (shortcut.length > 1 || singleKeyShortcuts.get()));
  const command = currentCommands().find(({ shortcut }) => shortcut && isOn(shortcut) && isPressed(shortcut, event));
  if (command) {
    event.preventDefault();
    void attempt(command.run);
  } else if (event.key === "Escape" && field?.matches("input, textarea")) {
    // The way from typing to the single keys.
    field.blur();
  }
}
