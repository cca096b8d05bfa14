import type { UserUsage } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { useProjects } from "../projects/useProjects.ts";
import { Setting } from "../settings/Setting.tsx";
import { count, timeAgo } from "../ui/text.ts";
import { BudgetMeter } from "../usage/BudgetMeter.tsx";
import { describeUsage } from "../usage/format.ts";
import { describeAccess } from "./access.ts";
import { PersonMenu } from "./PersonMenu.tsx";
import type { UserDetail } from "./users.ts";

function describeLimits({ running_chats, memory_mb, disk_mb }: UserDetail["limits"]) {
  const limits = [
    running_chats && count(running_chats, "running chat"),
    memory_mb && `${memory_mb.toLocaleString("en")} MB of memory`,
    disk_mb && `${disk_mb.toLocaleString("en")} MB of disk`,
  ].filter(Boolean);
  return limits.length > 0 && `Up to ${limits.join(", ")}`;
}

export function PersonRow({ user, usage }: { user: UserDetail; usage: UserUsage | undefined }) {
  const isMe = useMe().id === user.id;
  const seen = user.seen_at ? `seen ${timeAgo(user.seen_at)}` : "not seen";
  const lines = [
    [describeAccess(user, useProjects().data), seen, user.email].filter(Boolean).join(" · "),
    usage && usage.total.requests > 0 && `This month: ${describeUsage(usage.total)}`,
    describeLimits(user.limits),
  ];
  return (
    <Setting
      name={isMe ? `${user.name} (you)` : user.name}
      badge={user.is_owner && "Owner"}
      text={<span className="person-facts">{lines.filter(Boolean).join("\n")}</span>}
    >
      <PersonMenu user={user} usage={usage} />
      {usage && <BudgetMeter usage={usage.total} budget={usage.budget} />}
    </Setting>
  );
}
