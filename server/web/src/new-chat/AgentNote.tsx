import { Info } from "lucide-react";
import { agentLabel } from "../agents/agents.ts";
import type { Agent, Mode } from "../api/types.ts";

const ABILITIES: [Mode, string][] = [
  ["ask", "ask first"],
  ["plan", "plan"],
];

/** What sending will do. */
export function AgentNote({ agents, trunk }: { agents: Agent[]; trunk: string }) {
  return (
    <output className="new-chat-note">
      <Info />
      {agents.length > 1
        ? ["Each agent gets this message, in a chat of its own.", ...lostModes(agents)].join(" ")
        : agents[0]?.scripted
          ? "This agent is scripted: whatever you send, it makes the next of a few fixed edits to the sample app."
          : `The agent works in its own copy. Nothing reaches ${trunk} until you land it.`}
    </output>
  );
}

/** They share one mode, so adding an agent can take away the one that was chosen. */
const lostModes = (agents: Agent[]) =>
  ABILITIES.flatMap(([mode, ability]) => {
    const lacking = agents.filter(({ modes }) => !modes.includes(mode)).map(agentLabel);
    const isLost = lacking.length > 0 && lacking.length < agents.length;
    return isLost ? [`${lacking.join(" and ")} cannot ${ability}, so none of them will.`] : [];
  });
