import { useEffect, useMemo, useState } from "react";
import { plainLine, type Syntax, type Token } from "./tokens.ts";

const MAX_LENGTH = 1 << 20;

/** One list of tokens for each line of `text`. A line is plain until its colours are ready. */
export function useHighlighted(text: string, { path, language }: Syntax): Token[][] {
  const [ready, setReady] = useState<{ source: string[]; lines: Token[][] }>();

  useEffect(() => {
    if (!(path || language) || !text || text.length > MAX_LENGTH) return;
    const stale = new AbortController();
    import("./highlight.ts")
      .then(({ highlight }) => highlight(text, path ? { path } : { language: language ?? "" }, stale.signal))
      .then((lines) => stale.signal.aborted || setReady(lines && { source: text.split("\n"), lines }))
      // Plain text will do when a grammar cannot be fetched.
      .catch(() => {});
    return () => stale.abort();
  }, [text, path, language]);

  // Lines that have not changed keep their colours meanwhile, so streaming code does not flicker.
  return useMemo(
    () =>
      text.split("\n").map((line, index) => (ready?.source[index] === line && ready.lines[index]) || plainLine(line)),
    [text, ready],
  );
}
