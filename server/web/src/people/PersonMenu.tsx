import { Gauge, Link2, LogOut, MonitorSmartphone, UserCog, UserMinus, Wallet } from "lucide-react";
import { mutate } from "swr";
import { api, unwrap } from "../api/client.ts";
import type { UserUsage } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { confirm } from "../ui/confirm.tsx";
import { Menu } from "../ui/Menu.tsx";
import { toast } from "../ui/toast.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { MonthlyBudgetDialog } from "../usage/MonthlyBudgetDialog.tsx";
import { AccessDialog } from "./AccessDialog.tsx";
import { DevicesDialog } from "./DevicesDialog.tsx";
import { LinkDialog } from "./LinkDialog.tsx";
import { MachineLimitsDialog } from "./MachineLimitsDialog.tsx";
import { forUser, type UserDetail } from "./users.ts";

/** Their invitations end with their sign-ins. */
const refresh = () => Promise.all([mutate("users"), mutate("invitations")]);

async function signOutEverywhere(user: UserDetail) {
  const title = `Sign ${user.name} out everywhere?`;
  const text =
    "Their devices, API tokens, passkeys, notifications, invitations and preview links end at once, and their triggers are paused. A sign-in link lets them back in.";
  if (!(await confirm({ title, text, action: "Sign out everywhere", danger: true }))) return;
  await unwrap(api.DELETE("/api/v1/users/{id}/tokens", forUser(user)));
  toast(`${user.name} is signed out everywhere`);
  await refresh();
}

async function remove(user: UserDetail) {
  const text =
    "They are signed out at once. Their tokens, passkeys, model keys, git credentials, imported files and triggers are deleted. Their chats are stopped and kept, with all their work.";
  if (!(await confirm({ title: `Remove ${user.name}?`, text, action: "Remove", danger: true }))) return;
  await unwrap(api.DELETE("/api/v1/users/{id}", forUser(user)));
  await refresh();
}

export function PersonMenu({ user, usage }: { user: UserDetail; usage: UserUsage | undefined }) {
  const isOther = useMe().id !== user.id;
  const { content: shown, open, close } = useOverlay<"access" | "limits" | "budget" | "devices">();
  const link = useOverlay<string>();

  async function makeLink() {
    link.open((await unwrap(api.POST("/api/v1/users/{id}/sign-in-link", forUser(user)))).url);
  }

  return (
    <>
      <Menu
        label={`${user.name}: actions`}
        items={[
          !user.is_owner && { title: "Role and projects", icon: <UserCog />, run: () => open("access") },
          { title: "Limits", icon: <Gauge />, run: () => open("limits") },
          usage && { title: "Monthly budget", icon: <Wallet />, run: () => open("budget") },
          "separator",
          { title: "Devices and tokens", icon: <MonitorSmartphone />, run: () => open("devices") },
          isOther && { title: "Make a sign-in link", icon: <Link2 />, run: makeLink },
          isOther && { title: "Sign out everywhere", icon: <LogOut />, run: () => signOutEverywhere(user) },
          "separator",
          isOther && !user.is_owner && { title: "Remove", icon: <UserMinus />, danger: true, run: () => remove(user) },
        ]}
      />
      {shown === "access" && <AccessDialog user={user} onClose={close} />}
      {shown === "limits" && <MachineLimitsDialog user={user} onClose={close} />}
      {shown === "budget" && usage && <MonthlyBudgetDialog person={usage} onClose={close} />}
      {shown === "devices" && <DevicesDialog user={user} onClose={close} />}
      {link.content && (
        <LinkDialog
          title={`Send this to ${user.name}`}
          text={`Whoever opens it is signed in as ${user.name}. It works once, within an hour.`}
          url={link.content}
          onClose={link.close}
        />
      )}
    </>
  );
}
