import { createStore } from "../ui/store.ts";

const KEY = "toyon.approval";

/** The pairing that this tab was asked to approve. It outlasts signing in, which may leave the page or reload it. */
export const approval = createStore(sessionStorage.getItem(KEY));

export function keepApproval(id: string | null) {
  if (id) sessionStorage.setItem(KEY, id);
  else sessionStorage.removeItem(KEY);
  approval.set(id);
}
