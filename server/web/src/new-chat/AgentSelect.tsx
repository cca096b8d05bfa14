import { Bot } from "lucide-react";
import { agentLabel } from "../agents/agents.ts";
import type { Agent } from "../api/types.ts";
import { Select } from "../ui/Select.tsx";

/** A scripted agent is never picked for somebody. */
export const pickAgent = (agents: Agent[], chosen: string | undefined) =>
  agents.find(({ id }) => id === chosen) ?? agents.find((each) => each.default && !each.scripted);

interface Props {
  agents: Agent[];
  value: Agent | undefined;
  onChange: (id: string) => void;
}

export function AgentSelect({ agents, value, onChange }: Props) {
  const options = agents.map((each) => ({
    value: each.id,
    text: agentLabel(each) + (each.unavailable ? " (not signed in)" : ""),
  }));
  return (
    <Select
      label="Agent"
      icon={<Bot />}
      value={value?.id ?? ""}
      options={value ? options : [{ value: "", text: "Choose an agent" }, ...options]}
      onChange={onChange}
    />
  );
}
