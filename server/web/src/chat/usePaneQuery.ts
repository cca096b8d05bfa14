import { useMemo, useState } from "react";
// Wouter's own `useSearch` decodes the query, which would then be decoded twice.
import { useSearch } from "wouter/use-browser-location";

/** The address's query while a pane is shown, and otherwise what it was when the pane was left. */
export function usePaneQuery(shown: boolean): Partial<Record<string, string>> {
  const search = useSearch();
  const [own, setOwn] = useState(shown ? search : "");
  if (shown && own !== search) setOwn(search);
  return useMemo(() => Object.fromEntries(new URLSearchParams(own)), [own]);
}
