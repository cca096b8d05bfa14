// What the browser scripts share. Each is started by a test in tests/e2e, with Chromium's path and a sign-in link.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { chromium } = createRequire(new URL("../../server/web/", import.meta.url))("playwright-core");
const [executablePath, link] = process.argv.slice(2);
const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

export const DESK = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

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

/** Opens a chat in a tab of its own, once `page` has signed in, and returns its preview. */
export async function openPreview(page, chat) {
  await page.waitForFunction(() => localStorage.length > 0 && !location.hash);
  const tab = await page.context().newPage();
  await tab.goto(new URL(`/chats/${chat}`, link).href);
  await tab.getByRole("tab", { name: "Preview" }).click();
  return await (await tab.waitForSelector('iframe[title="Preview"]')).contentFrame();
}

/** Opens the sign-in link on `device`, and runs `script(page)`. A script error in the app fails it too. */
export async function drive(device, script) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  args.push("--host-resolver-rules=MAP *.toyon.test 127.0.0.1");
  const browser = await chromium.launch({ executablePath, args });
  const page = await (await browser.newContext(device)).newPage();
  page.context().setDefaultTimeout(180_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  try {
    await page.goto(link);
    await script(page);
    if (errors.length > 0) throw new AggregateError(errors, "the page threw");
  } catch (error) {
    console.error(error);
    for (const frame of page
      .context()
      .pages()
      .flatMap((tab) => tab.frames())) {
      console.error(`\n${frame.url()} said:\n`, await frame.evaluate(() => document.body?.innerText));
    }
    process.exitCode = 1;
  }
  await browser.close();
  process.exit();
}
