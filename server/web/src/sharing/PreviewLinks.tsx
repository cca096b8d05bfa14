import { useState } from "react";
import useSWR from "swr";
import type { ChatDetail, PreviewLink } from "../api/types.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Callout } from "../ui/Callout.tsx";
import { Copyable } from "../ui/Copyable.tsx";
import { Moment } from "../ui/Moment.tsx";
import { Problem } from "../ui/Problem.tsx";
import { SelectField } from "../ui/SelectField.tsx";
import { Footer } from "./Footer.tsx";
import { fetchLinks, makeLink, revokeLink } from "./requests.ts";

const LIFETIMES = [
  { value: "1", text: "An hour" },
  { value: "24", text: "A day" },
  { value: "168", text: "A week" },
  { value: "720", text: "30 days" },
];

/** Links that open the chat's preview for somebody with no account. */
export function PreviewLinks({ chat, onClose }: { chat: ChatDetail; onClose: () => void }) {
  const links = useSWR<PreviewLink[], Error>(["preview links", chat.id], () => fetchLinks(chat.id));
  const [hours, setHours] = useState("24");
  const [made, setMade] = useState<PreviewLink>();
  const hasPage = Boolean(chat.preview_server) && chat.state !== "archived";

  async function make() {
    setMade(await makeLink(chat.id, Number(hours) * 3600));
    await links.mutate();
  }

  async function revoke(link: string) {
    await revokeLink(chat.id, link);
    if (link === made?.id) setMade(undefined);
    await links.mutate();
  }

  return (
    <>
      {hasPage ? (
        <>
          <p className="tone-muted">Opens the running app, and not the chat, for somebody with no account.</p>
          <Callout tone="warn" title="A dev server exposes source">
            <p>
              Whoever has the link can read the chat’s code, perhaps files that git ignores too, and use the app with
              whatever data and keys it has.
            </p>
          </Callout>
          <SelectField label="Lasts for" options={LIFETIMES} value={hours} onChange={setHours} />
        </>
      ) : (
        <p className="tone-muted">This chat has no preview to link to.</p>
      )}
      {made?.url && (
        <output className="shown-once">
          <Copyable label="Copy the link" text={made.url} />
          <span className="hint">Copy it now. It is not shown again.</span>
        </output>
      )}
      <Problem error={links.error} />
      <ul className="person-list" aria-label="Links">
        {links.data?.map(({ id, by, expires_at: expiry }) => (
          <li key={id} className="preview-link">
            <span>
              Until <Moment at={expiry} /> <span className="hint truncate">Made by {by.name}</span>
            </span>
            <ActionButton action={() => revoke(id)}>Revoke</ActionButton>
          </li>
        ))}
      </ul>
      <Footer action="Make a link" onAct={hasPage ? make : undefined} onClose={onClose} />
    </>
  );
}
