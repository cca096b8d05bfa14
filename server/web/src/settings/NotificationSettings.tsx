import { CircleAlert, CircleCheck } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { api, unwrap } from "../api/client.ts";
import type { Delivery } from "../api/types.ts";
import { useMe } from "../auth/me.ts";
import { fetchNotifications, mendSubscription, pushObstacle, turnOffPush, turnOnPush } from "../notifications/push.ts";
import { ActionButton } from "../ui/ActionButton.tsx";
import { Loading } from "../ui/Placeholder.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Setting, SettingGroup } from "./Setting.tsx";
import { WebhookSetting } from "./WebhookSetting.tsx";

export function NotificationSettings() {
  const me = useMe().id;
  const { data, error, mutate } = useSWR("notifications", async () => {
    await mendSubscription(me).catch(() => {});
    // Fetched again on focus, so a permission that was changed elsewhere shows on return.
    return { ...(await fetchNotifications()), obstacle: pushObstacle() };
  });
  const [deliveries, setDeliveries] = useState<Delivery[]>();
  if (!data) return error ? <Problem error={error as Error} /> : <Loading />;

  const { obstacle } = data;
  const isOn = Boolean(data.push_endpoint);
  const toggle = () => (isOn ? turnOffPush() : turnOnPush(me, data.push_key)).then(() => mutate());
  async function test() {
    setDeliveries(undefined);
    setDeliveries(await unwrap(api.POST("/api/v1/notifications/test")));
    await mutate();
  }

  return (
    <SettingGroup title="Notifications">
      <Setting
        name="On this device"
        text={
          obstacle ??
          `${isOn ? "On. You are" : "Be"} told when a chat of yours asks, finishes or fails, unless you are looking at it.`
        }
      >
        {!obstacle && (
          <ActionButton primary={!isOn} action={toggle}>
            {isOn ? "Turn off" : "Turn on"}
          </ActionButton>
        )}
      </Setting>
      <WebhookSetting saved={data.webhook ?? undefined} onChanged={mutate} />
      <Setting name="Test" text="Goes to each of your devices, and your webhook.">
        <ActionButton action={test}>Send a test</ActionButton>
        <output className="deliveries">
          {deliveries?.length === 0 && "There is nowhere to send it. Turn notifications on, or save a webhook."}
          {deliveries?.map(({ to, error: why }, index) => (
            <span key={index}>
              {why ? <CircleAlert className="tone-bad" /> : <CircleCheck className="tone-good" />}
              {why ? `Not sent to ${to}. ${why}` : `Sent to ${to}`}
            </span>
          ))}
        </output>
      </Setting>
    </SettingGroup>
  );
}
