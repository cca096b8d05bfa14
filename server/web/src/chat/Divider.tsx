import type { KeyboardEvent, PointerEvent } from "react";
import { useStore } from "../ui/store.ts";
import { createStored } from "../ui/stored.ts";

const USUAL = 420;
const NARROWEST = 320;
const WIDEST = 900;
const STEP = 20;

/** Of the chat's column, in pixels. The style sheet keeps room for the stage whatever it is. */
export const chatWidth = createStored("chat-width", USUAL);

const resize = (width: number) => chatWidth.set(Math.round(Math.min(Math.max(width, NARROWEST), WIDEST)));

/** The edge between the chat and the stage. `side` is the chat's. */
export function Divider({ side }: { side: "left" | "right" }) {
  const width = useStore(chatWidth);

  function drag({ currentTarget, pointerId, clientX }: PointerEvent) {
    const whole = currentTarget.parentElement?.getBoundingClientRect();
    if (!whole || !currentTarget.hasPointerCapture(pointerId)) return;
    resize(side === "left" ? clientX - whole.left : whole.right - clientX);
  }

  function nudge({ key }: KeyboardEvent) {
    const rightwards = { ArrowLeft: -STEP, ArrowRight: STEP }[key];
    if (rightwards) resize(width + (side === "left" ? rightwards : -rightwards));
  }

  return (
    <div
      className="chat-divider"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- an <hr> is not a control
      role="separator"
      aria-label="Width of the chat"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a separator that takes the focus is one
      tabIndex={0}
      // Captured, or the preview's frame would swallow the drag.
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onDoubleClick={() => resize(USUAL)}
      onKeyDown={nudge}
    />
  );
}
