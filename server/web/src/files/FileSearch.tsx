import { CaseSensitive, Regex, TextSearch, X } from "lucide-react";
import { type ReactNode, type Ref, useDeferredValue, useMemo, useState } from "react";
import type { FileList, Match } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Problem } from "../ui/Problem.tsx";
import { count } from "../ui/text.ts";
import { Finder } from "./Finder.tsx";
import { findPaths } from "./findPaths.ts";
import { PathLabel } from "./PathLabel.tsx";
import { type Pattern, useGrep } from "./useGrep.ts";

interface Props {
  list: FileList | undefined;
  inContents: boolean;
  onInContents: (inContents: boolean) => void;
  ref: Ref<HTMLInputElement>;
  /** Shown while nothing is being looked for. */
  children: ReactNode;
}

type Found = Partial<Match> & { path: string };

/** How much of a line may come before its match, in a column this narrow. */
const LEAD = 12;

export function FileSearch({ list, inContents, onInContents, ref, children }: Props) {
  const chat = useOpenChat();
  const [pattern, setPattern] = useState<Pattern>({ q: "", case: false, regex: false });
  const change = (fields: Partial<Pattern>) => setPattern({ ...pattern, ...fields });
  const name = useDeferredValue(inContents ? "" : pattern.q.trim());
  const named = useMemo(
    () => (name && list ? findPaths(name, list.paths).map((path) => ({ path })) : []),
    [name, list],
  );
  const { data, error } = useGrep(chat.id, inContents ? pattern : { ...pattern, q: "" }, list?.checkpoint);
  const results: Found[] = inContents ? (data?.matches ?? []) : named;

  function status() {
    if (!inContents) return name && list && named.length === 0 && "No file has such a name.";
    if (error) return <Problem error={error} />;
    if (!data) return pattern.q && "Searching…";
    if (data.truncated) return `The first ${count(results.length, "line")}. Narrow the search to see others.`;
    return results.length === 0 ? "No line matches." : count(results.length, "line");
  }

  return (
    <>
      <Finder
        key={String(inContents)}
        ref={ref}
        label={inContents ? "Search in files" : "Find a file"}
        text={pattern.q}
        onText={(q) => change({ q })}
        results={results}
        status={status()}
        isTall={inContents}
        onChoose={({ path, line }) => chat.openFile(path, line)}
        render={({ path, line, text }) =>
          text === undefined ? (
            <PathLabel path={path} />
          ) : (
            <span className="match">
              <span>
                <PathLabel path={path} />:{line}
              </span>
              <Excerpt text={text} pattern={pattern} />
            </span>
          )
        }
        options={
          <>
            {inContents && (
              <IconButton
                label="Match case"
                icon={<CaseSensitive />}
                pressed={pattern.case}
                onClick={() => change({ case: !pattern.case })}
              />
            )}
            {inContents && (
              <IconButton
                label="Regular expression"
                icon={<Regex />}
                pressed={pattern.regex}
                onClick={() => change({ regex: !pattern.regex })}
              />
            )}
            {!inContents && pattern.q && <IconButton label="Clear" icon={<X />} onClick={() => change({ q: "" })} />}
            <IconButton
              label="Search in contents"
              icon={<TextSearch />}
              shortcut="Mod+Shift+F"
              pressed={inContents}
              onClick={() => onInContents(!inContents)}
            />
          </>
        }
      />
      <div className="file-browser" hidden={Boolean(pattern.q.trim())}>
        {children}
      </div>
    </>
  );
}

/** A regular expression is not run here to mark its match: it is Perl's kind, and could take for ever. */
function Excerpt({ text, pattern }: { text: string; pattern: Pattern }) {
  const fold = (each: string) => (pattern.case ? each : each.toLowerCase());
  const start = pattern.regex ? -1 : fold(text).indexOf(fold(pattern.q));
  if (start < 0) return <code className="truncate">{text}</code>;
  const [before, end] = [text.slice(0, start).trimStart(), start + pattern.q.length];
  return (
    <code className="truncate">
      {before.length > LEAD ? `…${before.slice(-LEAD)}` : before}
      <mark>{text.slice(start, end)}</mark>
      {text.slice(end)}
    </code>
  );
}
