import { useState } from "react";
import { agentLabel, useAgents } from "../agents/agents.ts";
import { MODES } from "../agents/modes.tsx";
import type { Mode, Project, Trigger, TriggerSettings } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { useTeam } from "../projects/useTeam.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { SelectField } from "../ui/SelectField.tsx";
import { Tick } from "../ui/Tick.tsx";
import { addTrigger, changeTrigger } from "./requests.ts";
import { ScheduleFields } from "./ScheduleFields.tsx";
import { WEEKDAYS } from "./schedules.ts";

const KINDS = [
  { value: "schedule", text: "On a schedule" },
  { value: "webhook", text: "By a webhook" },
];
const USUAL_SCHEDULE = { schedule: WEEKDAYS, time_zone: new Intl.DateTimeFormat().resolvedOptions().timeZone };
const NO_SCHEDULE = { schedule: null, time_zone: null };

interface Props {
  /** The one to edit. Without it, one is added. */
  trigger: Trigger | undefined;
  projects: Project[];
  onAdded: (trigger: Trigger) => void;
  onClose: () => void;
}

export function TriggerDialog({ trigger, projects, onAdded, onClose }: Props) {
  const me = useMe();
  const [settings, setSettings] = useState<TriggerSettings>(
    trigger?.settings ?? { name: "", text: "", project: projects[0]?.id ?? "", ...USUAL_SCHEDULE },
  );
  const change = (part: Partial<TriggerSettings>) => setSettings({ ...settings, ...part });
  const { name, text, project, schedule } = settings;

  const team = useTeam(me.role === "admin" && !trigger ? project : undefined).data;
  const runners = team?.people.filter(({ role }) => role !== "viewer") ?? [];
  const [chosenUser, setUser] = useState(me.id);
  const user = trigger?.user ?? runners.find(({ id }) => id === chosenUser) ?? me;

  const agents = useAgents().data ?? [];
  const agent = agents.find((each) => (settings.agent ? each.id === settings.agent : each.default));
  const modes: Mode[] = agent?.modes ?? ["auto"];

  const save = () => (trigger ? changeTrigger(trigger.id, settings) : addTrigger(settings, user.id).then(onAdded));
  return (
    <FormDialog
      title={trigger ? "Edit this trigger" : "Add a trigger"}
      action={trigger ? "Save" : "Add"}
      isComplete={[name, text, schedule ?? "a webhook"].every((field) => field.trim())}
      onSubmit={save}
      onClose={onClose}
    >
      <label>
        Name
        <input
          className="field"
          placeholder="Update dependencies"
          value={name}
          onChange={({ target }) => change({ name: target.value })}
        />
      </label>
      <label>
        Each chat’s first message
        <textarea className="field" rows={3} value={text} onChange={({ target }) => change({ text: target.value })} />
      </label>
      {!trigger && (
        <Segmented
          label="Starts"
          options={KINDS}
          value={schedule == null ? "webhook" : "schedule"}
          onChange={(kind) => change(kind === "webhook" ? NO_SCHEDULE : USUAL_SCHEDULE)}
        />
      )}
      {schedule == null ? (
        <p className="hint">Each signed request starts a chat. The agent gets its body, as data.</p>
      ) : (
        <ScheduleFields schedule={schedule} zone={settings.time_zone ?? "UTC"} onChange={change} />
      )}
      <div className="field-row">
        <SelectField
          label="Project"
          options={projects.map((each) => ({ value: each.id, text: each.name }))}
          value={project}
          onChange={(id) => change({ project: id })}
        />
        <SelectField
          label="Agent"
          options={[
            { value: "", text: "The default" },
            ...agents.map((each) => ({ value: each.id, text: agentLabel(each) })),
          ]}
          value={settings.agent ?? ""}
          onChange={(id) => change({ agent: id || null, mode: null })}
        />
        <SelectField
          label="Mode"
          options={modes.map((mode) => ({ value: mode, text: MODES[mode].name }))}
          value={settings.mode ?? "auto"}
          onChange={(mode) => change({ mode })}
        />
        {runners.length > 1 && (
          <SelectField
            label="Runs as"
            options={runners.map((each) => ({ value: each.id, text: each.name }))}
            value={user.id}
            onChange={setUser}
          />
        )}
      </div>
      <Tick
        label="Private chats"
        detail={`Either way they are ${user.id === me.id ? "yours, and your key pays" : `${user.name}’s, whose key pays`}. Admins can read them.`}
        checked={settings.private ?? false}
        onChange={(isPrivate) => change({ private: isPrivate })}
      />
    </FormDialog>
  );
}
