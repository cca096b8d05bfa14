// What a forge's checks and reviewers have found. All of its text is somebody else's.

import { CircleCheck, CircleX, Forward } from "lucide-react";
import type { ForgeCheck, Thread } from "../api/types.ts";
import { Markdown } from "../markdown/Markdown.tsx";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { count } from "../ui/text.ts";
import { ForgeLink } from "./ForgeLink.tsx";

const CHECK_ICONS = {
  failed: <CircleX className="tone-bad" />,
  running: <Spinner />,
  passed: <CircleCheck className="tone-good" />,
};
const CHECK_ORDER = Object.keys(CHECK_ICONS);

interface Sending<Item> {
  /** Absent for somebody who cannot steer. */
  onSend: ((item: Item) => void) | undefined;
  disabled: boolean;
}

function SendButton({ what, disabled, onClick }: { what: string; disabled: boolean; onClick: () => void }) {
  return (
    <button
      type="button"
      className="button"
      aria-label={`Send to agent: ${what}`}
      disabled={disabled}
      onClick={onClick}
    >
      <Forward /> Send to agent
    </button>
  );
}

export function Checks({ checks, onSend, disabled }: { checks: ForgeCheck[] } & Sending<ForgeCheck>) {
  const worstFirst = checks.toSorted((a, b) => CHECK_ORDER.indexOf(a.state) - CHECK_ORDER.indexOf(b.state));
  return (
    <ul className="findings" aria-label="Checks">
      {worstFirst.map((check) => (
        <li key={check.id} className="finding-head">
          {CHECK_ICONS[check.state]}
          <p>
            <span>
              <ForgeLink url={check.url}>{check.name}</ForgeLink>
              <span className="visually-hidden">, {check.state}</span>
            </span>
            {check.summary && <span className="hint truncate">{check.summary}</span>}
          </p>
          {onSend && check.state === "failed" && (
            <SendButton what={check.name} disabled={disabled} onClick={() => onSend(check)} />
          )}
        </li>
      ))}
    </ul>
  );
}

interface ThreadsProps extends Sending<Thread> {
  threads: Thread[];
  onOpenFile: (path: string, line?: number) => void;
}

export function Threads({ threads, onSend, disabled, onOpenFile }: ThreadsProps) {
  function item(thread: Thread) {
    const { id, path, line, resolved, comments } = thread;
    const place = path ? [path, line].filter(Boolean).join(":") : "On the pull request";
    return (
      <li key={id}>
        <div className="finding-head">
          <p>
            {path ? (
              <button type="button" className="text-button" onClick={() => onOpenFile(path, line ?? undefined)}>
                {place}
              </button>
            ) : (
              place
            )}
          </p>
          {onSend && !resolved && <SendButton what={place} disabled={disabled} onClick={() => onSend(thread)} />}
        </div>
        {comments.map(({ author, text }, index) => (
          <div key={index} className="remark">
            <span className="hint">{author}</span>
            <Markdown text={text} />
          </div>
        ))}
      </li>
    );
  }
  const resolved = threads.filter((thread) => thread.resolved);
  return (
    <>
      <ul className="findings" aria-label="Review threads">
        {threads.filter((thread) => !thread.resolved).map(item)}
      </ul>
      {resolved.length > 0 && (
        <Disclosure className="resolved-threads" summary={count(resolved.length, "resolved thread")}>
          <ul className="findings">{resolved.map(item)}</ul>
        </Disclosure>
      )}
    </>
  );
}
