import { stripEscapes } from "./text.ts";

// The end of a log is where it says what went wrong.
const showEnd = (element: HTMLElement | null) => element?.scrollTo(0, element.scrollHeight);

export function Log({ text }: { text: string }) {
  return (
    <pre className="log" ref={showEnd}>
      {stripEscapes(text).trimEnd()}
    </pre>
  );
}
