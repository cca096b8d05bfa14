import { answer, dropOldVersions, keepShell } from "./files.ts";
import { openTarget, show } from "./notifications.ts";

declare const self: ServiceWorkerGlobalScope;

// A new version takes over at once. Tabs that run the old one still find its files.
self.addEventListener("install", (event) => event.waitUntil(keepShell().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(dropOldVersions().then(() => self.clients.claim())));

self.addEventListener("fetch", (event) => {
  const response = answer(event.request);
  if (response) event.respondWith(response);
});

self.addEventListener("push", (event) => event.waitUntil(show(event.data)));
self.addEventListener("notificationclick", (event) => event.waitUntil(openTarget(event.notification)));
