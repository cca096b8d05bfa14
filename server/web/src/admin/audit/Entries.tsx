import { ScrollText } from "lucide-react";
import useSWRInfinite from "swr/infinite";
import { api, unwrap } from "../../api/client.ts";
import type { AuditEntry, AuditKind } from "../../api/types.ts";
import { ChatLink } from "../../chat-list/ChatLink.tsx";
import { ActionButton } from "../../ui/ActionButton.tsx";
import { Moment } from "../../ui/Moment.tsx";
import { Loading, Placeholder } from "../../ui/Placeholder.tsx";
import { Problem } from "../../ui/Problem.tsx";

/** How many the server gives at a time. */
const PAGE = 100;

export const KINDS: Record<AuditKind, string> = {
  sign_in: "Sign-in",
  sign_in_failed: "Failed sign-in",
  access: "Access",
  secret: "Secret",
  approval: "Approval",
  terminal: "Terminal",
  landing: "Landing",
  setting: "Setting",
};

export interface Filter {
  q?: string;
  kind?: AuditKind;
  user?: string;
}

/** What passes the filter, the latest first. */
export function Entries({ filter }: { filter: Filter }) {
  const {
    data: pages,
    error,
    setSize,
  } = useSWRInfinite<AuditEntry[], Error>(
    (_, newer: AuditEntry[] | null) => ["audit", { ...filter, before: newer?.at(-1)?.id }],
    ([, query]: [string, Filter & { before?: number }]) => unwrap(api.GET("/api/v1/audit", { params: { query } })),
    { keepPreviousData: true, dedupingInterval: 0 },
  );
  if (!pages) return error ? <Problem error={error} /> : <Loading />;
  const entries = pages.flat();
  return (
    <>
      {entries.length === 0 ? (
        <Placeholder icon={<ScrollText />} title="Nothing matches" />
      ) : (
        <ol className="audit-log" aria-label="Audit log">
          {entries.map((entry) => (
            <Entry key={entry.id} {...entry} />
          ))}
        </ol>
      )}
      <Problem error={error} />
      {pages.at(-1)?.length === PAGE && (
        <ActionButton action={() => setSize(pages.length + 1)}>Show older</ActionButton>
      )}
    </>
  );
}

function Entry({ at, kind, by, address, chat, text }: AuditEntry) {
  return (
    <li>
      <Moment at={at} />
      <span className={`badge ${kind === "sign_in_failed" ? "failed" : ""}`}>{KINDS[kind]}</span>
      <div>
        <p>{text}</p>
        <p className="hint">
          {[by?.name, address].filter(Boolean).join(" · ")}
          {chat && (by || address) && " · "}
          {chat && <ChatLink id={chat} />}
        </p>
      </div>
    </li>
  );
}
