// A shortcut is written like "Mod+Shift+K", "Escape" or "?". Mod is ⌘ on Apple's devices and Ctrl on others.

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

const NAMES: Record<string, string> = {
  ...(IS_APPLE ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" }),
  Enter: "↵",
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

export const keyNames = (shortcut: string) => shortcut.split("+").map((key) => NAMES[key] ?? key);

export const withShortcut = (label: string, shortcut: string | undefined) =>
  shortcut ? `${label} (${keyNames(shortcut).join(IS_APPLE ? "" : "+")})` : label;

/** As opposed to one on the screen, which should not open unasked. */
export const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

/** Safari ends a composition before the key that ends it, which then has only this code to show for it. */
const IME_KEY_CODE = 229;
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === IME_KEY_CODE;

/** The tab that an arrow key leads to, round the ends. Undefined for any other key. */
export function tabBeside<Tab>(tabs: Tab[], from: Tab, key: string): Tab | undefined {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  return step ? tabs.at((tabs.indexOf(from) + step) % tabs.length) : undefined;
}

export function isPressed(shortcut: string, event: KeyboardEvent): boolean {
  const parts = shortcut.split("+");
  const key = parts.at(-1) ?? "";
  const [mod, other] = IS_APPLE ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey];
  // Which symbols and digits need Shift depends on the keyboard.
  const shiftMatches = !/^[a-z]/i.test(key) || event.shiftKey === parts.includes("Shift");
  // On a Mac, Alt changes the character.
  const keyMatches = event.key.toLowerCase() === key.toLowerCase() || (event.altKey && event.code === `Key${key}`);
  return (
    keyMatches && shiftMatches && !other && mod === parts.includes("Mod") && event.altKey === parts.includes("Alt")
  );
}
