import { api, unwrap } from "../api/client.ts";
import { forgetPush } from "../notifications/push.ts";
import { forgetTyping } from "./forgetTyping.ts";
import { forgetToken, wasRevoked } from "./token.ts";

export async function signOut() {
  // This browser forgets the token even if the server cannot be told to revoke it.
  await Promise.allSettled([forgetPush(), unwrap(api.POST("/api/v1/sign-out", { signal: AbortSignal.timeout(3000) }))]);
  void forgetTyping();
  wasRevoked.set(false);
  forgetToken();
}
