import { Gauge, Sparkles } from "lucide-react";
import { useState } from "react";
import type { AgentOption } from "../api/types.ts";
import { Select } from "../ui/Select.tsx";

const OPTION_ICONS = { model: <Sparkles />, effort: <Gauge /> };

/**
 * The model and effort of the next message: the `options` to send, and the controls.
 * `usual` is undefined where the agent is not yet running with the `current` values that it offered.
 */
export function useChoices(offered: AgentOption[], usual: Record<string, string> | undefined) {
  // A choice lasts until a message, from any device, changes what is usual.
  const basis = JSON.stringify(usual);
  const [made, setMade] = useState<{ basis: string; options?: Record<string, string> }>({ basis });
  const chosen = made.basis === basis ? made.options : undefined;

  const wanted = { ...usual, ...chosen };
  const valueOf = ({ id, choices, current }: AgentOption) =>
    choices.find(({ value }) => value === wanted[id])?.value ?? current;
  const toSend = offered.filter(({ id }) => !usual || id in wanted);
  const options =
    toSend.length > 0 ? Object.fromEntries(toSend.map((option) => [option.id, valueOf(option)])) : undefined;

  const controls = offered.map((option) => (
    <Select
      key={option.id}
      label={option.name}
      icon={OPTION_ICONS[option.kind]}
      value={valueOf(option)}
      options={option.choices.map(({ value, name }) => ({ value, text: name }))}
      onChange={(value) => setMade({ basis, options: { ...chosen, [option.id]: value } })}
    />
  ));
  return { options, controls };
}
