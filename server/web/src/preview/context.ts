import type { Attachment } from "../api/types.ts";
import type { PageError, PageLink } from "./link.ts";

const MOST_ERRORS = 10;

/** Errors that the agent has been given. One that comes back after a reload is a new one. */
const told = new WeakSet<PageError>();

export function markTold(errors: PageError[]) {
  for (const error of errors) told.add(error);
}

/** What goes with the next message. */
export function trackContext(link: PageLink) {
  let offered: PageError[] = [];
  return {
    context(): Attachment | undefined {
      const { title, errors, version } = link.store.get();
      if (version === 0) return undefined;
      offered = errors.filter((error) => !told.has(error)).slice(0, MOST_ERRORS);
      return { type: "page", route: link.route(), title, errors: offered.map(({ text }) => text) };
    },
    contextSent: () => markTold(offered),
  };
}
