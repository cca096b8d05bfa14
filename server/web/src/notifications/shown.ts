// The notifications that the service worker has put up. Each is tagged with its chat's id.

import { hasServiceWorker } from "../shell/updates.ts";

export async function closeNotifications(isDone: (chat: string) => boolean) {
  if (!hasServiceWorker || !("Notification" in window) || Notification.permission !== "granted") return;
  const registration = await navigator.serviceWorker.getRegistration();
  for (const shown of (await registration?.getNotifications()) ?? []) if (isDone(shown.tag)) shown.close();
}

/** A tap is passed to an open tab, which can go there without a reload. */
export function onNotificationTap(open: (path: string) => void) {
  if (!hasServiceWorker) return undefined;
  const onMessage = ({ data }: MessageEvent<{ open: string }>) => open(data.open);
  navigator.serviceWorker.addEventListener("message", onMessage);
  return () => navigator.serviceWorker.removeEventListener("message", onMessage);
}
