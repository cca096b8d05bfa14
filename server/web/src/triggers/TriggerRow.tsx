import { CalendarClock, Link2, Pause, Pencil, Play, Trash2, Webhook, Zap } from "lucide-react";
import type { Trigger } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { ChatLink } from "../chat-list/ChatLink.tsx";
import { confirm } from "../ui/confirm.tsx";
import { Menu } from "../ui/Menu.tsx";
import { Moment } from "../ui/Moment.tsx";
import { WithCode } from "../ui/WithCode.tsx";
import { changeTrigger, removeTrigger, runTrigger } from "./requests.ts";
import { PRESETS } from "./schedules.ts";

interface Props {
  trigger: Trigger;
  /** Its name. */
  project: string | undefined;
  onEdit: () => void;
  onShowWebhook: () => void;
}

export function TriggerRow({ trigger, project, onEdit, onShowWebhook }: Props) {
  const { id, settings, user, next_at: next, last } = trigger;
  const { name, schedule, paused, time_zone: zone } = settings;
  const when = schedule ? `${PRESETS.get(schedule) ?? schedule}, ${zone ?? "UTC"}` : "By a webhook";
  const facts = [when, project, user.id !== useMe().id && `Runs as ${user.name}`];

  async function remove() {
    const question = { title: `Remove “${name}”?`, text: "Its chats stay.", action: "Remove", danger: true };
    if (await confirm(question)) await removeTrigger(id);
  }

  return (
    <li>
      {schedule ? <CalendarClock /> : <Webhook />}
      <div>
        <h2>
          {name} {paused && <span className="badge">Paused</span>}
        </h2>
        <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
        {next && (
          <p className="hint">
            Next: <Moment at={next} />
          </p>
        )}
        {last && (
          <p className={last.chat ? "hint truncate" : "hint"}>
            Last: <Moment at={last.at} /> ·{" "}
            {last.chat ? (
              <ChatLink id={last.chat} />
            ) : (
              <span className="tone-bad">
                <WithCode text={last.error ?? ""} />
              </span>
            )}
          </p>
        )}
      </div>
      <Menu
        label={`${name}: actions`}
        items={[
          { title: "Run now", icon: <Zap />, run: () => runTrigger(id) },
          { title: "Edit", icon: <Pencil />, run: onEdit },
          !schedule && { title: "Show its address", icon: <Link2 />, run: onShowWebhook },
          {
            title: paused ? "Resume" : "Pause",
            icon: paused ? <Play /> : <Pause />,
            run: () => changeTrigger(id, { ...settings, paused: !paused }),
          },
          "separator",
          { title: "Remove", icon: <Trash2 />, danger: true, run: remove },
        ]}
      />
    </li>
  );
}
