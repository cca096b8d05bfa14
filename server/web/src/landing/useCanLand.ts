import type { Chat } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { useTeam } from "../projects/useTeam.ts";

/** Whether this person drives the chat, or is one of its project's landers. The plan says what may still stop them. */
export function useCanLand({ project, can_drive: canDrive }: Chat) {
  const me = useMe();
  const landers = useTeam(canDrive || me.role === "viewer" ? undefined : project).data?.team.landers;
  return canDrive || Boolean(landers?.includes(me.id));
}
