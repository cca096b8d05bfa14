// From the agent to the service worker. Only the browser's link to its push service is stood in for.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startPushService } from "../../support/push-service.mjs";
import { api, eventually } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";
import { arrangeChat, heading, say, untilServiceWorker } from "../shell.mjs";
import { addNotes, replies } from "../talk.mjs";

function standInForPush(json) {
  const subscription = { ...json, toJSON: () => json, unsubscribe: async () => localStorage.removeItem("subscribed") };
  PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? subscription : null);
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    localStorage.subscribed = applicationServerKey;
    return subscription;
  };
}

await drive(SIZE, async (page) => {
  const context = page.context();
  const key = (await api("GET", "/notifications")).push_key;
  const { origin, subscription, pushes, calls, refusals } = await startPushService(key);
  await addNotes();
  await context.addInitScript(standInForPush, subscription);
  await untilServiceWorker(page);
  const [worker] = context.serviceWorkers();

  const devtools = await context.newCDPSession(page);
  let registrationId;
  devtools.on(
    "ServiceWorker.workerRegistrationUpdated",
    ({ registrations }) => (registrationId ??= registrations[0]?.registrationId),
  );
  await devtools.send("ServiceWorker.enable");
  await eventually(() => registrationId);
  const shown = () =>
    worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, body }) => `${title}: ${body}`),
    );
  // Chromium forgets a notification that it is asked for while it is still putting it up.
  const deliver = (data, expected) =>
    eventually(async () => {
      await devtools.send("ServiceWorker.deliverPushMessage", {
        origin: new URL(at("/")).origin,
        registrationId,
        data,
      });
      await sleep(300);
      return (await shown()).includes(expected);
    });

  await context.grantPermissions([]);
  await page.goto(at("/settings"));
  await page.getByText("Notifications are blocked for this site").waitFor();
  await context.grantPermissions(["notifications"]);
  await page.reload();
  await button(page, "Turn on").click();
  await button(page, "Turn off").waitFor();
  assert.equal(await page.evaluate(() => localStorage.subscribed), key);

  async function saveWebhook(format, address) {
    await page.getByRole("radio", { name: format }).check();
    await page.getByRole("textbox", { name: "Webhook address" }).fill(address);
    await button(page, "Save").click();
  }
  const untilWebhook = (format) =>
    eventually(async () => (await api("GET", "/notifications")).webhook?.format === format);
  await saveWebhook("Slack", "nonsense");
  await page.getByRole("alert").getByText("Give a whole address").waitFor();
  await saveWebhook("Slack", `${origin}/slack`);
  await untilWebhook("slack");

  // A 410 drops the subscription, and the app makes a new one.
  refusals.push(410);
  await page.evaluate(() => (localStorage.subscribed = "ended"));
  await button(page, "Send a test").click();
  await page.getByText("subscription has ended").waitFor();
  assert.match(JSON.parse(calls.pop().body).text, /^Toyon\nYou will be told/);
  await page.waitForFunction((fresh) => localStorage.subscribed === fresh, key);
  await saveWebhook("ntfy", `${origin}/topic`);
  await untilWebhook("ntfy");
  await checkAccessibility(page);

  // One of these is refused with a 429 at first.
  refusals.push(429);
  const [asks, finishes] = await Promise.all([
    arrangeChat("Asks", "ASK: Drop the table", "waiting"),
    arrangeChat("Finishes", "RUN: echo new > new.txt"),
    arrangeChat("Fails", "EXIT", "failed"),
  ]);
  await eventually(() => pushes.length === 3 && calls.length === 3);
  assert.deepEqual(pushes.map(({ title, kind }) => `${title} ${kind}`).sort(), [
    "Asks asks",
    "Fails failed",
    "Finishes finished",
  ]);
  const ntfy = calls.find(({ url }) => url.searchParams.get("title") === "Asks");
  assert.equal(ntfy.body, "Allow this? Drop the table");
  assert.ok(ntfy.url.searchParams.get("click").includes(`/chats/${asks}?at=`));
  for (const push of pushes) await deliver(JSON.stringify(push), `${push.title}: ${push.body}`);
  await deliver("not JSON", "Toyon: A chat needs you.");

  await worker.evaluate(async (tag) => {
    const [notification] = await self.registration.getNotifications({ tag });
    self.dispatchEvent(new NotificationEvent("notificationclick", { notification }));
  }, asks);
  await page.waitForURL(at(pushes.find(({ chat }) => chat === asks).url));
  await heading(page, "Asks").waitFor();
  await page.getByRole("button", { name: /Allow/ }).first().waitFor();

  await page.goto(at(`/chats/${finishes}`));
  await eventually(
    async () =>
      (await shown())
        .map((text) => text.split(":")[0])
        .sort()
        .join() === "Fails,Toyon",
  );

  // A chat that ends later is notified later, so its push shows that the watched one had none.
  pushes.length = 0;
  await say(finishes, "SAY: Watched");
  await replies(page).getByText("Watched").waitFor();
  await arrangeChat("Later", "SAY: Done");
  await eventually(() => pushes.length > 0);
  assert.deepEqual(
    pushes.map(({ title }) => title),
    ["Later"],
  );

  await page.goto(at("/settings"));
  await button(page, "Turn off").click();
  await button(page, "Turn on").waitFor();
  await button(page, "Remove").click();
  await untilWebhook(undefined);
  assert.deepEqual(await api("POST", "/notifications/test"), []);
});
