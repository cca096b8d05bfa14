import { type ComponentProps, useLayoutEffect, useRef } from "react";
import "./dialog.css";

interface Props extends Omit<ComponentProps<"dialog">, "ref" | "onClose"> {
  onClose: () => void;
  /** Whether a press outside closes it. Not for one that holds what somebody typed. */
  light?: boolean;
}

/** Holds the focus, which starts on the child with `data-autofocus` if there is one, and then gives it back. */
export function Modal({ onClose, light, ...props }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => element?.close();
  }, []);

  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/no-noninteractive-element-interactions -- Escape does the same
    <dialog
      {...props}
      ref={dialog}
      // React passes on the `close` of a nested dialog too.
      onClose={({ target, currentTarget }) => target === currentTarget && !currentTarget.open && onClose()}
      onClick={({ target, currentTarget, clientX: x, clientY: y }) => {
        if (!light || target !== currentTarget) return;
        const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
        if (x < left || x > right || y < top || y > bottom) onClose();
      }}
    />
  );
}
