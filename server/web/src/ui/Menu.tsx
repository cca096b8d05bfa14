import { Check, Ellipsis } from "lucide-react";
import type { CSSProperties, KeyboardEvent, ReactNode } from "react";
import { Kbd } from "./Kbd.tsx";
import { Modal } from "./Modal.tsx";
import { attempt } from "./toast.tsx";
import { useOverlay } from "./useOverlay.ts";
import "./menu.css";

export interface MenuItem {
  title: string;
  /** A quieter second line. */
  detail?: string;
  icon?: ReactNode;
  shortcut?: string;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  /** If it throws or rejects, a toast says why. */
  run: () => unknown;
}

interface Props {
  label: string;
  /** What the button shows: an icon alone (by default, an ellipsis), or any content. */
  icon?: ReactNode;
  trigger?: ReactNode;
  className?: string;
  /** Falsy items are left out, and so are separators that would separate nothing. */
  items: (MenuItem | "separator" | false | undefined)[];
}

/** A button that opens a menu: beside itself at a desk, and as a sheet on a phone. */
export function Menu({ label, icon = <Ellipsis />, trigger, className, items }: Props) {
  const { content: place, open, close } = useOverlay<CSSProperties>();
  const entries = items.filter((item) => item !== false && item !== undefined);
  return (
    <>
      <button
        type="button"
        className={className ?? (trigger ? "button quiet" : "icon-button")}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={Boolean(place)}
        onClick={({ currentTarget }) => open(beside(currentTarget.getBoundingClientRect()))}
      >
        {trigger ?? icon}
      </button>
      {place && (
        <Modal className="menu sheet" style={place} aria-label={label} onClose={close} light>
          <div role="menu" aria-label={label} tabIndex={-1} onKeyDown={moveFocus} data-autofocus>
            {entries.map((item, index) =>
              item === "separator" ? <hr key={index} /> : <Item key={index} item={item} close={close} />,
            )}
          </div>
        </Modal>
      )}
    </>
  );
}

function Item({ item, close }: { item: MenuItem; close: () => void }) {
  return (
    <button
      type="button"
      role={item.checked === undefined ? "menuitem" : "menuitemradio"}
      aria-checked={item.checked}
      className={item.danger ? "tone-bad" : undefined}
      disabled={item.disabled}
      onClick={({ currentTarget }) => {
        // At once, so that the item can move the focus.
        currentTarget.closest("dialog")?.close();
        close();
        void attempt(item.run);
      }}
    >
      {item.icon}
      <span className="truncate">
        {item.title} {item.detail && <small>{item.detail}</small>}
      </span>
      {item.shortcut && (
        <span aria-hidden>
          <Kbd shortcut={item.shortcut} />
        </span>
      )}
      {item.checked && <Check />}
    </button>
  );
}

/** Towards the middle of the window, where there is room. */
function beside({ left, right, top, bottom }: DOMRect) {
  const x = left < innerWidth / 2 ? { "--left": `${left}px` } : { "--right": `${innerWidth - right}px` };
  const y = top < innerHeight / 2 ? { "--top": `${bottom + 4}px` } : { "--bottom": `${innerHeight - top + 4}px` };
  return { ...x, ...y } as CSSProperties;
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
  const at = items.indexOf(document.activeElement as HTMLElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
}
