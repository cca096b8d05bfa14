import { BadgeCheck, KeyRound, Replace, Server, Trash2, Users } from "lucide-react";
import type { Account, Agent, Provider } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { confirm } from "../ui/confirm.tsx";
import { Menu } from "../ui/Menu.tsx";
import { accountIn, planName, useAccountRequests } from "./providers.ts";

const ICONS = { plan: <BadgeCheck />, key: <KeyRound />, environment: <Server />, shared: <Users /> };
const NAMES = { key: "Your key", environment: "Key in the server’s environment", shared: "Shared key" };

interface Props {
  provider: Provider;
  account: Account;
  /** Those that can use this provider. */
  agents: Agent[];
  onReplace: () => void;
}

export function AccountRow({ provider, account, agents, onReplace }: Props) {
  const isAdmin = useMe().role === "admin";
  const requests = useAccountRequests(provider);
  const { slot, ending, base_url } = account;
  const name = slot === "plan" ? planName(provider) : NAMES[slot];

  const firstKey = provider.accounts.find((each) => each.slot !== "plan");
  const payerOf = ({ plans }: Agent) => (plans.includes(provider.id) ? provider.accounts[0] : firstKey);
  const paidFor = agents.filter((agent) => payerOf(agent) === account).map((agent) => agent.name);

  const canChange = slot === "plan" || slot === "key" || (slot === "shared" && isAdmin);
  // The server's policy may have turned plans off since this one was added.
  const canReplace = canChange && (slot !== "plan" || Boolean(provider.plan));
  const canShare = isAdmin && account === firstKey && slot !== "shared" && !provider.key_in_container;

  async function share() {
    const replacing = accountIn(provider, "shared") ? " It replaces the shared key." : "";
    const text = `It will pay for everyone who has no ${provider.name} account of their own.${replacing}`;
    if (await confirm({ title: "Share this key with everyone?", text, action: "Share" }))
      await requests.add({ shared: true });
  }

  async function remove() {
    const text = `${slot === "shared" ? "Everyone’s" : "Your"} chats that use it move to the next account, or pause if there is none.`;
    if (await confirm({ title: `Remove this ${provider.name} account?`, text, action: "Remove", danger: true }))
      await requests.remove(slot);
  }

  const otherwise = slot === "shared" ? "Pays for those with no account of their own" : "Not in use";
  const facts = [
    paidFor.length > 0 ? `Pays for ${paidFor.join(", ")}` : otherwise,
    base_url,
    provider.key_in_container && "Goes into the container",
  ];
  return (
    <li data-pays={paidFor.length > 0}>
      {ICONS[slot]}
      <div>
        {name} {ending && <code>…{ending}</code>}
        <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {(canChange || canShare) && (
        <Menu
          label={`${name}: actions`}
          items={[
            canReplace && { title: "Replace", icon: <Replace />, run: onReplace },
            canShare && { title: "Share with everyone", icon: <Users />, run: share },
            canChange && { title: "Remove", icon: <Trash2 />, danger: true, run: remove },
          ]}
        />
      )}
    </li>
  );
}
