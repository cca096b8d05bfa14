import { memo } from "react";
import type { Token } from "./tokens.ts";
import "./highlight.css";

/** One line of what `useHighlighted` gives. */
export const Highlighted = memo(function Highlighted({ tokens }: { tokens: Token[] }) {
  return tokens.map(({ text, className }, index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
});
