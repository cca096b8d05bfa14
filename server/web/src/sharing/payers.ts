import type { ChatDetail, Payer } from "../api/types.ts";

/** Such as "Ada’s Anthropic key pays". `me` is a user's id. */
export function describePayers(chat: Pick<ChatDetail, "payers" | "owner" | "owner_id">, me: string): string {
  const whose = chat.owner_id === me ? "your" : `${chat.owner}’s`;
  const account = ({ provider, slot }: Payer) =>
    slot === "shared" ? `the shared ${provider} key` : `${whose} ${provider} ${slot === "plan" ? "plan" : "key"}`;
  const accounts = chat.payers.map(account).join(" or ") || `${whose} account`;
  const isShared = chat.payers.some(({ slot }) => slot === "shared");
  // A name keeps its own case.
  const start = accounts.startsWith(`${chat.owner}’s`)
    ? accounts
    : accounts.charAt(0).toUpperCase() + accounts.slice(1);
  return `${start} pays${isShared ? `, from ${whose} budget` : ""}`;
}
