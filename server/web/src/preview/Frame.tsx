import type { ReactNode } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { Problem } from "../ui/Problem.tsx";
import { fetchTicket } from "./ticket.ts";

/** All that an ordinary page may do, except navigate the app's own window. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock";

interface Props {
  /** The event that said the dev server is ready, for as long as it is. */
  readySeq: number | undefined;
  /** Covers the page. */
  failure: ReactNode;
  /** Shown until there is a page. */
  children: ReactNode;
}

/**
 * Loads the page once for each time that its dev server becomes ready. At any other time a load would either
 * throw away the state that hot reload keeps, or get an error page that the app cannot tell from the real one.
 */
export function Frame({ readySeq, failure, children }: Props) {
  const { id } = useOpenChat();
  const page = useRefetched(fetchTicket, id, readySeq);
  return (
    <div className="preview-frame">
      <Problem error={page.error} />
      {page.data && (
        <iframe key={page.version} title="Preview" src={page.data} sandbox={SANDBOX} hidden={Boolean(failure)} />
      )}
      {failure ?? (!page.data && children)}
      {!page.data && readySeq === undefined && <Waker />}
    </div>
  );
}

/** A request for the page is what wakes a sleeping chat. Only a frame may make one, and its answer is not shown. */
function Waker() {
  const { data: url } = useRefetched(fetchTicket, useOpenChat().id, 0);
  return url && <iframe title="Wake-up request" src={url} sandbox="allow-same-origin" hidden />;
}
