import { useState } from "react";
import { UNREMEMBERED } from "../ui/SecretField.tsx";
import { SelectField } from "../ui/SelectField.tsx";
import { PRESETS } from "./schedules.ts";

const CUSTOM = "custom";
const OPTIONS = [
  ...Array.from(PRESETS, ([value, text]) => ({ value, text })),
  { value: CUSTOM, text: "Custom (cron)" },
];

interface Props {
  schedule: string;
  zone: string;
  onChange: (part: { schedule?: string; time_zone?: string }) => void;
}

export function ScheduleFields({ schedule, zone, onChange }: Props) {
  const [isCustom, setCustom] = useState(!PRESETS.has(schedule));
  const zones = new Set(["UTC", zone, ...Intl.supportedValuesOf("timeZone")]);

  function choose(value: string) {
    setCustom(value === CUSTOM);
    if (value !== CUSTOM) onChange({ schedule: value });
  }

  return (
    <>
      <div className="field-row">
        <SelectField label="When" options={OPTIONS} value={isCustom ? CUSTOM : schedule} onChange={choose} />
        <SelectField
          label="Time zone"
          options={Array.from(zones, (value) => ({ value, text: value.replaceAll("_", " ") }))}
          value={zone}
          onChange={(value) => onChange({ time_zone: value })}
        />
      </div>
      {isCustom && (
        <label>
          Cron: minute, hour, day, month, weekday
          <input
            {...UNREMEMBERED}
            className="field cron"
            value={schedule}
            onChange={({ target }) => onChange({ schedule: target.value })}
          />
        </label>
      )}
    </>
  );
}
