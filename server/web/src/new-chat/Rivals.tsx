import { Bot, Columns2, X } from "lucide-react";
import { agentLabel } from "../agents/agents.ts";
import type { Agent } from "../api/types.ts";
import { Menu } from "../ui/Menu.tsx";

interface Props {
  /** All but the first agent. */
  agents: Agent[];
  value: Agent[];
  onChange: (ids: string[]) => void;
}

/** The other agents that get the same message. */
export function Rivals({ agents, value, onChange }: Props) {
  const ids = value.map(({ id }) => id);
  const rest = agents.filter((agent) => !value.includes(agent));
  return (
    <>
      {value.map((agent) => (
        <button
          key={agent.id}
          type="button"
          className="select"
          aria-label={`Leave out ${agentLabel(agent)}`}
          onClick={() => onChange(ids.filter((id) => id !== agent.id))}
        >
          <Bot />
          <span className="truncate">{agentLabel(agent)}</span>
          <X />
        </button>
      ))}
      {rest.length > 0 && (
        <Menu
          label="Compare with another agent"
          className="select"
          trigger={
            <>
              <Columns2 /> Compare
            </>
          }
          items={rest.map((agent) => ({
            title: agentLabel(agent),
            icon: <Bot />,
            run: () => onChange([...ids, agent.id]),
          }))}
        />
      )}
    </>
  );
}
