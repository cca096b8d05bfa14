import { Gauge, ShieldCheck, Sparkles } from "lucide-react";
import { useState } from "react";
import type { AgentOption, Mode } from "../api/types.ts";
import { Select } from "../ui/Select.tsx";

const MODE_NAMES: Record<Mode, string> = { auto: "Auto", ask: "Ask first", plan: "Plan" };
const OPTION_ICONS = { model: <Sparkles />, effort: <Gauge /> };

interface Usual {
  mode: Mode;
  /** Undefined where the agent is not yet running with the `current` values that it offered. */
  options: Record<string, string> | undefined;
}

/** The mode, model and effort of the next message: the fields to send, and the controls. */
export function useChoices(modes: Mode[], offered: AgentOption[], usual: Usual) {
  // A choice lasts until a message, from any device, changes what is usual.
  const basis = JSON.stringify(usual);
  const [made, setMade] = useState<{ basis: string; mode?: Mode; options?: Record<string, string> }>({ basis });
  const chosen = made.basis === basis ? made : { basis };

  const mode = modes.find((each) => each === chosen.mode) ?? usual.mode;
  const wanted = { ...usual.options, ...chosen.options };
  const valueOf = ({ id, choices, current }: AgentOption) =>
    choices.find(({ value }) => value === wanted[id])?.value ?? current;
  const toSend = offered.filter(({ id }) => !usual.options || id in wanted);
  const options =
    toSend.length > 0 ? Object.fromEntries(toSend.map((option) => [option.id, valueOf(option)])) : undefined;

  const controls = (
    <>
      {modes.length > 1 && (
        <Select
          label="Mode"
          icon={<ShieldCheck />}
          value={mode}
          options={modes.map((value) => ({ value, text: MODE_NAMES[value] }))}
          onChange={(value) => setMade({ ...chosen, mode: value })}
        />
      )}
      {offered.map((option) => (
        <Select
          key={option.id}
          label={option.name}
          icon={OPTION_ICONS[option.kind]}
          value={valueOf(option)}
          options={option.choices.map(({ value, name }) => ({ value, text: name }))}
          onChange={(value) => setMade({ ...chosen, options: { ...chosen.options, [option.id]: value } })}
        />
      ))}
    </>
  );
  return { fields: { mode: modes.length > 1 ? mode : undefined, options }, controls };
}
