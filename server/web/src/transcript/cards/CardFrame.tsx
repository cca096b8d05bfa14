import { type ReactNode, useEffect, useId, useRef } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { Problem } from "../../ui/Problem.tsx";

export interface FrameProps {
  /** Whether the address names this card, as a notification's does. */
  isAskedFor: boolean;
  /** How many more cards are open. */
  others: number;
}

interface Props extends FrameProps {
  icon: ReactNode;
  title: string;
  buttons: ReactNode;
  error: Error | undefined;
  children: ReactNode;
}

/** An on-screen keyboard makes the card shorter just after one of its fields gets the focus. */
function keepFocusInView(body: HTMLElement | null) {
  if (!body) return;
  const resizes = new ResizeObserver(() => body.querySelector("input:focus")?.scrollIntoView({ block: "nearest" }));
  resizes.observe(body);
  return () => resizes.disconnect();
}

/** The body scrolls, so that the buttons stay at the bottom. */
export function CardFrame({ isAskedFor, others, icon, title, buttons, error, children }: Props) {
  const { canSteer } = useOpenChat();
  const heading = useId();
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isAskedFor) frame.current?.focus();
  }, [isAskedFor]);

  return (
    <section ref={frame} className="card" aria-labelledby={heading} tabIndex={-1}>
      <div className="card-title">
        {icon}
        <h2 id={heading}>{title}</h2>
        {others > 0 && <span className="badge">{others} more</span>}
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
      <div ref={keepFocusInView} className="card-body" tabIndex={0}>
        {children}
      </div>
      <Problem error={error} />
      {canSteer && <div className="card-buttons">{buttons}</div>}
    </section>
  );
}
