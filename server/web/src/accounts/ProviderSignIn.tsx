import { Building2 } from "lucide-react";
import { useState } from "react";
import { useAgents } from "../agents/agents.ts";
import { Problem } from "../ui/Problem.tsx";
import { Select } from "../ui/Select.tsx";
import { useProviders } from "./providers.ts";
import { SignInWays } from "./SignInWays.tsx";

/** The ways to sign in that suit an agent. Chats that were paused for want of an account resume by themselves. */
export function ProviderSignIn({ agent: id }: { agent: string }) {
  const agents = useAgents();
  const providers = useProviders();
  const [chosen, choose] = useState<string>();

  const agent = agents.data?.find((each) => each.id === id);
  const offered = providers.data?.filter((each) => agent?.providers.includes(each.id)) ?? [];
  // One that has an account is here because that was refused.
  const provider =
    offered.find((each) => each.id === chosen) ?? offered.find((each) => each.accounts.length > 0) ?? offered[0];
  if (!agent || !provider) return <Problem error={agents.error ?? providers.error} />;

  const choice = offered.length > 1 && (
    <Select
      label="Provider"
      icon={<Building2 />}
      value={provider.id}
      options={offered.map((each) => ({ value: each.id, text: each.name }))}
      onChange={choose}
    />
  );
  return <SignInWays provider={provider} takesPlan={agent.plans.includes(provider.id)} choice={choice} />;
}
