import { History } from "lucide-react";
import type { ReactNode } from "react";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { timeAgo } from "../ui/text.ts";
import type { usePages } from "./usePages.ts";

interface Props<Entry> {
  pages: ReturnType<typeof usePages<Entry>>;
  empty: string;
  children: (entries: Entry[]) => ReactNode;
}

export function PagedList<Entry>({ pages: { entries, error, showMore }, empty, children }: Props<Entry>) {
  if (!entries) {
    if (!error) return <Loading />;
    return <NotLoaded title="The history could not be loaded" error={error} />;
  }
  if (entries.length === 0) return <Placeholder icon={<History />} title={empty} />;
  return (
    <div className="scroller history">
      {children(entries)}
      <Problem error={error} />
      {showMore && <ActionButton action={showMore}>Show earlier</ActionButton>}
    </div>
  );
}

export function When({ at }: { at: number }) {
  const date = new Date(at);
  // A commit can carry any number as its date.
  return Number.isNaN(date.getTime()) ? null : (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {timeAgo(at)}
    </time>
  );
}
