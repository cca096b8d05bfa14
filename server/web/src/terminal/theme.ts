import type { ITheme } from "@xterm/xterm";
import "../highlight/highlight.css";

const COLOURS = {
  background: "--surface",
  foreground: "--text",
  cursor: "--text",
  cursorAccent: "--surface",
  selectionBackground: "--active",
  scrollbarSliderBackground: "--border-strong",
  black: "--ansi-black",
  red: "--bad",
  green: "--good",
  yellow: "--warn",
  blue: "--active",
  magenta: "--syntax-keyword",
  cyan: "--syntax-type",
  white: "--ansi-white",
  brightBlack: "--text-muted",
  brightRed: "--bad",
  brightGreen: "--good",
  brightYellow: "--warn",
  brightBlue: "--active",
  brightMagenta: "--syntax-keyword",
  brightCyan: "--syntax-type",
  brightWhite: "--text",
} satisfies ITheme;

/** xterm needs plain colours, which a token gives only once an element uses it. */
export function readTheme(within: HTMLElement): ITheme {
  const probe = within.appendChild(document.createElement("span"));
  const colours = Object.entries(COLOURS).map(([name, token]) => {
    probe.style.color = `var(${token})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours) as ITheme;
}
