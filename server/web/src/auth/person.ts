// What one person left in this browser is not for the next.

import { forgetEverything } from "../api/offline.ts";
import { forgetPush } from "../notifications/push.ts";
import { createStored } from "../ui/stored.ts";
import { approval, keepApproval } from "./approval.ts";
import { forgetTyping } from "./forgetTyping.ts";

const TAB_KEY = "toyon.user";

/** Whose things the browser's storage holds. */
const browsersUser = createStored("user", "");
/** Whose things this tab holds. Another tab may have cleared the storage already, but cannot clear these. */
let tabsUser = sessionStorage.getItem(TAB_KEY) ?? browsersUser.get();

/** Whether this browser holds the things of another person than `user`. */
export const isSomebodyElses = (user: string) => !["", user].includes(browsersUser.get());

/** Never resolves if the tab was somebody else's: it reloads, which empties every store and cache at once. */
export async function handOverTo(user: string) {
  if (isSomebodyElses(user)) {
    await Promise.allSettled([forgetTyping(), forgetEverything(), forgetPush()]);
  }
  browsersUser.set(user);
  if (tabsUser && tabsUser !== user) {
    sessionStorage.clear();
    keepApproval(approval.get());
    location.reload();
    await new Promise(() => {});
  }
  sessionStorage.setItem(TAB_KEY, (tabsUser = user));
}
