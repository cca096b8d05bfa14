import type { Notification as Push } from "../api/types.ts";

declare const self: ServiceWorkerGlobalScope;

function read(data: PushMessageData | null): Partial<Push> {
  try {
    return (data?.json() as Push | null) ?? {};
  } catch {
    return {};
  }
}

/** Whatever it holds: Safari ends the subscription of a site that leaves a push unshown. */
export async function show(data: PushMessageData | null) {
  const { title = "Toyon", body = "A chat needs you.", chat, url = "/" } = read(data);
  // A chat's latest news replaces what it said before, and still makes a sound.
  const options = { body, tag: chat ?? "toyon", renotify: true, data: url, icon: "/icon-192.png", badge: "/badge.png" };
  await self.registration.showNotification(title, options);
  // A closed app cannot count what needs its user. This stands in until it is opened.
  if (chat && "setAppBadge" in navigator && !(await windows()).some((tab) => tab.visibilityState === "visible")) {
    await navigator.setAppBadge((await self.registration.getNotifications()).length);
  }
}

/** The most recently focused first. */
const windows = () => self.clients.matchAll({ type: "window", includeUncontrolled: true });

export async function openTarget(notification: Notification) {
  notification.close();
  const { pathname, search } = new URL(String(notification.data), location.origin);
  const path = pathname.replace(/^\/+/, "/") + search;
  const tabs = await windows();
  const tab = tabs.find(({ url }) => new URL(url).pathname.startsWith(pathname)) ?? tabs[0];
  if (!tab) return void (await self.clients.openWindow(path));
  tab.postMessage({ open: path });
  await tab.focus();
}
