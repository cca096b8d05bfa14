import { useState } from "react";
import { api, unwrap } from "../api/client.ts";
import type { Webhook, WebhookFormat } from "../api/types.ts";
import { Problem } from "../ui/Problem.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { toast } from "../ui/toast.tsx";
import { useAction } from "../ui/useAction.ts";
import { Setting } from "./Setting.tsx";

const PATH = "/api/v1/notifications/webhook";
const FORMATS: { value: WebhookFormat; text: string; example: string }[] = [
  { value: "ntfy", text: "ntfy", example: "https://ntfy.sh/your-topic" },
  { value: "slack", text: "Slack", example: "https://hooks.slack.com/services/…" },
  { value: "json", text: "JSON", example: "https://example.com/hook" },
];
const NONE: Webhook = { url: "", format: "ntfy" };

export function WebhookSetting({
  saved,
  onChanged,
}: {
  saved: Webhook | undefined;
  onChanged: () => Promise<unknown>;
}) {
  const [edited, setEdited] = useState<Webhook>();
  const { url, format } = edited ?? saved ?? NONE;
  const { run, pending, error } = useAction();

  async function change(request: Promise<unknown>, done: string) {
    await request;
    await onChanged();
    setEdited((latest) => (latest === edited ? undefined : latest));
    toast(done);
  }

  return (
    <Setting name="Webhook" text="The same news, posted to an address of yours.">
      <Segmented
        label="Webhook format"
        options={FORMATS}
        value={format}
        onChange={(next) => setEdited({ url, format: next })}
      />
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          void run(() => change(unwrap(api.PUT(PATH, { body: { url: url.trim(), format } })), "Webhook saved"));
        }}
      >
        <input
          className="field"
          inputMode="url"
          aria-label="Webhook address"
          placeholder={FORMATS.find(({ value }) => value === format)?.example}
          autoCapitalize="off"
          spellCheck={false}
          value={url}
          onChange={(event) => setEdited({ url: event.target.value, format })}
        />
        <button className="button" disabled={pending || !edited || !url.trim()}>
          Save
        </button>
        {saved && (
          <button
            type="button"
            className="button"
            disabled={pending}
            onClick={() => run(() => change(unwrap(api.DELETE(PATH)), "Webhook removed"))}
          >
            Remove
          </button>
        )}
      </form>
      <Problem error={error} />
    </Setting>
  );
}
