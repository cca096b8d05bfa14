import type { ComponentProps, ReactNode } from "react";
import { withShortcut } from "./keys.ts";

interface Props extends Omit<ComponentProps<"button">, "children"> {
  label: string;
  icon: ReactNode;
  pressed?: boolean;
  /** For the tooltip. `useCommands` is what makes it work. */
  shortcut?: string;
}

export function IconButton({ label, icon, pressed, shortcut, className = "", ...props }: Props) {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      aria-pressed={pressed}
      title={withShortcut(label, shortcut)}
      {...props}
    >
      {icon}
    </button>
  );
}
