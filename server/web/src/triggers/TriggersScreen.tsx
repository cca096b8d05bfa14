import { CalendarClock, Plus } from "lucide-react";
import type { Trigger } from "../api/types.ts";
import { useProjects } from "../projects/useProjects.ts";
import { useActivity } from "../shell/activity.ts";
import { Loading, NotLoaded, Placeholder } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { ScreenHeader } from "../ui/ScreenHeader.tsx";
import { useOverlay } from "../ui/useOverlay.ts";
import { useTriggers } from "./requests.ts";
import { TriggerDialog } from "./TriggerDialog.tsx";
import { TriggerRow } from "./TriggerRow.tsx";
import { WebhookDialog } from "./WebhookDialog.tsx";
import "./triggers.css";

export function TriggersScreen() {
  const { data: triggers, error } = useTriggers();
  const projects = useProjects().data;
  const stopsItself = useActivity()?.stop_after_seconds != null;
  const form = useOverlay<{ trigger?: Trigger }>();
  const webhook = useOverlay<Trigger>();
  return (
    <>
      <ScreenHeader title="Triggers">
        {triggers && Boolean(projects?.length) && (
          <button type="button" className="button primary" onClick={() => form.open({})}>
            <Plus /> Add a trigger
          </button>
        )}
      </ScreenHeader>
      {!triggers && (error ? <NotLoaded title="The triggers could not be loaded" error={error} /> : <Loading />)}
      {triggers?.length === 0 && (
        <Placeholder icon={<CalendarClock />} title="No triggers yet">
          <p>
            A trigger starts a chat on a schedule, or when a webhook is called: to update dependencies each week, say,
            or to look into an alert. {projects?.length === 0 && "You need a project first."}
          </p>
        </Placeholder>
      )}
      {triggers && triggers.length > 0 && (
        <div className="scroller">
          <div className="page">
            <Problem error={error} />
            {stopsItself && triggers.some((trigger) => trigger.next_at != null) && (
              <p className="hint">
                This server stops when it is idle. A schedule keeps it on, day and night, unless it is paused.
              </p>
            )}
            <ul className="trigger-list" aria-label="Triggers">
              {triggers.map((trigger) => (
                <TriggerRow
                  key={trigger.id}
                  trigger={trigger}
                  project={projects?.find(({ id }) => id === trigger.settings.project)?.name}
                  onEdit={() => form.open({ trigger })}
                  onShowWebhook={() => webhook.open(trigger)}
                />
              ))}
            </ul>
          </div>
        </div>
      )}
      {form.content && projects && (
        <TriggerDialog
          trigger={form.content.trigger}
          projects={projects}
          onAdded={(added) => added.secret && webhook.open(added)}
          onClose={form.close}
        />
      )}
      {webhook.content && <WebhookDialog trigger={webhook.content} onClose={webhook.close} />}
    </>
  );
}
