import type { ComponentProps } from "react";
import "./growing-text.css";

/** A text area that is as tall as its text. `className` and `children` are for the box around it. */
export function GrowingText({ className, children, ...props }: ComponentProps<"textarea"> & { value: string }) {
  return (
    <div className={`growing-text ${className}`} data-text={props.value}>
      <textarea rows={1} {...props} />
      {children}
    </div>
  );
}
