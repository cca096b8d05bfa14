import { stripEscapes } from "./text.ts";

// The end of a log is where it says what went wrong.
const showEnd = (element: HTMLElement | null) => element?.scrollTo(0, element.scrollHeight);

export function Log({ text }: { text: string }) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
    <pre className="log" ref={showEnd} tabIndex={0}>
      {stripEscapes(text).trimEnd()}
    </pre>
  );
}
