// What the browser scripts share. Each is started by a test in tests/e2e, with Chromium's path, a sign-in link
// and, for a flow, the size to run at.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { api } from "./arrange.mjs";

const require = createRequire(new URL("../../server/web/", import.meta.url));
const { chromium } = require("playwright-core");
const [executablePath, link, size] = process.argv.slice(2);
const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

export const DESK = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

export const isPhone = size === "phone";
export const SIZE = isPhone ? PHONE : DESK;

/** An address in the app. */
export const at = (path) => new URL(path, link).href;

/** Has the test do something on the server's side, and returns its answer. */
export async function ask(request) {
  console.log(request);
  return (await answers.next()).value;
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });

export async function send(page, text) {
  await page.getByRole("textbox", { name: "Message", exact: true }).fill(text);
  await button(page, "Send").click();
}

export async function land(page, message) {
  await page.getByRole("tab", { name: "Changes" }).click();
  await button(page, "Land").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: "Commit message" }).fill(message);
  await button(dialog, "Land").click();
}

/** Opens a chat in a tab of its own, and returns its preview. */
export async function openPreview(page, chat) {
  const tab = await page.context().newPage();
  await tab.goto(at(`/chats/${chat}`));
  await tab.getByRole("tab", { name: "Preview" }).click();
  return await (await tab.waitForSelector('iframe[title="Preview"]')).contentFrame();
}

/** Fails if axe finds a serious violation in what the app shows now, in light or in dark. */
export async function checkAccessibility(page) {
  await page.evaluate(`window.axe || (() => { ${require("axe-core").source} })()`);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // A preview is the project's own page.
    const options = { iframes: false, resultTypes: ["violations"] };
    // Only these depend on colours.
    if (colorScheme === "light") options.runOnly = ["color-contrast", "link-in-text-block"];
    const { violations } = await page.evaluate((options) => window.axe.run(options), options);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    assert.deepEqual(found, [], `in ${colorScheme}`);
  }
}

/** Opens the sign-in link on `device`, and runs `script(page)`. A script error in the app fails it too. */
export async function drive(device, script) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  args.push("--host-resolver-rules=MAP *.toyon.test 127.0.0.1");
  const browser = await chromium.launch({ executablePath, args });
  const errors = [];
  /** Opens `url` in a browser that shares nothing with the others, and is not signed in. */
  async function newBrowser(options, url) {
    // In the shell, a request that Playwright intercepts hangs once a service worker is in control.
    const serviceWorkers = executablePath.endsWith("headless-shell") ? "block" : "allow";
    const context = await browser.newContext({ serviceWorkers, ...options });
    context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 180_000));
    const page = await context.newPage();
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(url);
    return page;
  }
  async function signIn(options, url) {
    const page = await newBrowser(options, url);
    await page.waitForFunction(() => localStorage.length > 0 && !location.hash);
    return page;
  }
  /** The same person, in a browser that shares nothing with the first. */
  const anotherDevice = async (options) => signIn(options, at(new URL((await api("POST", "/sign-in-links")).url).hash));
  try {
    await script(await signIn(device, link), { anotherDevice, newBrowser });
    if (errors.length > 0) throw new AggregateError(errors, "the page threw");
  } catch (error) {
    console.error(error);
    const tabs = browser.contexts().flatMap((context) => context.pages());
    for (const frame of tabs.flatMap((tab) => tab.frames())) {
      console.error(`\n${frame.url()} said:\n`, await frame.evaluate(() => document.body?.innerText.slice(-3000)));
    }
    process.exitCode = 1;
  }
  await browser.close();
  process.exit();
}
