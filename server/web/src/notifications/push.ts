import { api, unwrap } from "../api/client.ts";
import { createStored } from "../ui/stored.ts";
import { closeNotifications } from "./shown.ts";

const PATH = "/api/v1/notifications/push";
const DENIED =
  "Notifications are blocked for this site. Allow them in the browser’s or the device’s settings, then come back.";

/** The id of the user who turned pushes on in this browser. */
const subscriber = createStored("push-subscriber", "");

export const fetchNotifications = () => unwrap(api.GET("/api/v1/notifications"));

/** Why this browser cannot be pushed to, and what to do about it. */
export function pushObstacle(): string | undefined {
  if (!window.isSecureContext) {
    return "Browsers allow notifications only over HTTPS, and this address is plain HTTP. Serve Toyon over HTTPS, or use the webhook.";
  }
  // Only Safari on iOS has this property.
  if ("standalone" in navigator && navigator.maxTouchPoints > 0 && !navigator.standalone) {
    return "On an iPhone or iPad, first add Toyon to the Home Screen: tap Share, then Add to Home Screen, and open it from there.";
  }
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
    return "This browser cannot receive notifications. Use another, or the webhook.";
  }
  return Notification.permission === "denied" ? DENIED : undefined;
}

const currentSubscription = async () =>
  (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();

/** Afresh, since one that the server does not hold may have ended, or be for another key. */
async function subscribe(key: string) {
  await navigator.serviceWorker.register("/sw.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: key })
    .catch((cause: Error) => {
      throw new Error(
        `The browser could not reach its push service (${cause.message}). Try again, or use the webhook.`,
        { cause },
      );
    });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await unwrap(api.PUT(PATH, { body: { endpoint: subscription.endpoint, keys: { p256dh, auth } } }));
}

/** Tabs share one subscription, so they take turns. */
const alone = (change: () => Promise<void>) => navigator.locks.request("push", change);

/** Call it straight from a tap: Safari asks for permission at no other time. */
export async function turnOnPush(user: string, key: string) {
  const permission = await Notification.requestPermission();
  if (permission === "denied") throw new Error(DENIED);
  if (permission !== "granted") throw new Error("The browser was not given permission. Try again, and choose Allow.");
  await alone(async () => {
    await subscribe(key);
    subscriber.set(user);
  });
}

export const turnOffPush = () =>
  alone(async () => {
    await unwrap(api.DELETE(PATH));
    await forgetPush();
  });

/** The browser's side alone. The server's goes with the token. */
export async function forgetPush() {
  if (!subscriber.get()) return;
  subscriber.set("");
  await closeNotifications(() => true);
  await (await currentSubscription())?.unsubscribe();
}

/** Subscribes again if the browser or the server has dropped or changed what was turned on. */
export async function mendSubscription(user: string) {
  if (subscriber.get() !== user || pushObstacle() || Notification.permission !== "granted") return;
  await alone(async () => {
    const [server, own] = await Promise.all([fetchNotifications(), currentSubscription()]);
    if (subscriber.get() === user && (!own || own.endpoint !== server.push_endpoint)) await subscribe(server.push_key);
  });
}
