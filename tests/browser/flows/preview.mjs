// The preview's controls, its errors, what it tells the agent, and a dev server that fails.
import assert from "node:assert/strict";
import { api, eventually } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, isPhone } from "../drive.mjs";
import * as helpers from "../preview.mjs";

const { addressOf, fromMenu, goTo, inPage, openProject, previewOf, promptOfDraft, run, showTab, untilAddress } =
  helpers;

await drive(SIZE, async (page) => {
  // As in a browser without the Navigation API.
  if (isPhone) await page.addInitScript(() => delete window.navigation);
  const chat = await openProject(page, "seeds", { fixture: "strict-site" });
  const preview = previewOf(page);
  const heading = (name) => preview.getByRole("heading", { name, exact: true }).waitFor();
  const mark = () => inPage(page, () => (window.isMarked = true));
  const isMarked = () => inPage(page, () => Boolean(window.isMarked)).catch(() => true);
  await heading("Seeds for spring");
  await checkAccessibility(page);

  // The address follows the page and leads it, and none of that is in the app's history.
  const entries = await page.evaluate(() => history.length);
  await mark();
  await button(preview, "Open the basket").click();
  await untilAddress(page, "/index/basket");
  await button(preview, "Go back").click();
  await untilAddress(page, "/");
  await eventually(() => inPage(page, () => location.pathname === "/"));
  assert.ok(await isMarked());
  await preview.getByRole("link", { name: "About us" }).click();
  await untilAddress(page, "/about");
  await button(page, "Page back").click();
  await heading("Seeds for spring");
  await goTo(page, "localhost:3000/about?from=bar");
  await heading("About");
  await untilAddress(page, "/about?from=bar");
  assert.equal(await page.evaluate(() => history.length), entries);
  await button(page, "Page back").click();
  await heading("Seeds for spring");
  await fromMenu(page, "Page forward");
  await heading("About");
  await goTo(page, "https://elsewhere.invalid/");
  await page.getByText("The preview shows only this chat’s app").waitFor();
  await button(page, "Dismiss").click();
  await addressOf(page).press("Escape");

  // Widths and the full window keep the page as it is.
  await mark();
  await fromMenu(page, "Desktop");
  await eventually(() => inPage(page, () => innerWidth === 1280));
  const { x, width } = await page.locator('iframe[title="Preview"]').boundingBox();
  assert.ok(x >= 0 && x + width <= SIZE.viewport.width && width < 1280);
  await fromMenu(page, "Fit");
  await fromMenu(page, "Full window");
  await eventually(async () => (await page.locator(".preview").boundingBox()).height === SIZE.viewport.height);
  await checkAccessibility(page);
  await page.evaluate(() => history.back());
  await button(page, "Leave full window").waitFor({ state: "hidden" });
  assert.ok(await isMarked());

  // The route outlasts every kind of reload.
  const untilReloaded = async () => {
    await eventually(async () => !(await isMarked()));
    await heading("About");
    await untilAddress(page, "/about?from=bar");
    await mark();
  };
  await button(page, "Reload the page").click();
  await untilReloaded();
  await fromMenu(page, "Restart the dev servers");
  await untilReloaded();
  await page.reload();
  await untilReloaded();
  const [tab] = await Promise.all([page.context().waitForEvent("page"), fromMenu(page, "Open in a new tab")]);
  await tab.getByRole("heading", { name: "About" }).waitFor();
  assert.ok(await tab.evaluate(() => !opener && History.prototype.pushState.toString().includes("[native code]")));
  await tab.close();

  // A page without the script can still be left.
  await preview.getByRole("link", { name: "Settings" }).click();
  await untilAddress(page, "/toyon.json");
  assert.ok(await button(page, "Pick an element").isDisabled());
  await button(page, "Page back").click();
  await heading("About");
  await goTo(page, "/");

  // Errors go with the next message, once.
  await button(preview, "Go wrong").click();
  await button(page, "2 page errors").waitFor();
  const first = await promptOfDraft(page, chat);
  assert.match(first, /the preview shows "\/", titled "Seed shop"/);
  assert.match(first, /No price for peas\nFailed to load <img> \/missing.png/);
  const second = await promptOfDraft(page, chat);
  assert.match(second, /titled "Seed shop"/);
  assert.doesNotMatch(second, /No price/);
  if (isPhone) await showTab(page, "Preview");
  await button(page, "Reload the page").click();
  await button(page, "2 page errors").waitFor({ state: "hidden" });

  await button(preview, "Go wrong").click();
  await button(page, "2 page errors").click();
  await page.getByRole("list", { name: "Errors" }).getByText("No price for peas").waitFor();
  await checkAccessibility(page);
  await button(page, "Ask the agent to fix").click();
  await page
    .getByText(/Fix the errors that the page reported/)
    .first()
    .waitFor();

  await run(chat, "touch broken");
  await api("POST", `/chats/${chat}/restart`);
  await showTab(page, "Preview");
  const panel = page.getByRole("tabpanel", { name: "Preview" });
  await panel.getByRole("heading", { name: "The dev server “web” failed" }).waitFor();
  await panel.getByText("The shop has no database").first().waitFor();
  await checkAccessibility(page);
  await button(panel, "Ask the agent to fix it").click();
  await page
    .getByText(/Fix the dev server "web"/)
    .first()
    .waitFor();
  await showTab(page, "Preview");
  await Promise.all([page.waitForResponse(/restart$/), button(panel, "Restart").click()]);
  await run(chat, "rm broken");
  await fromMenu(page, "Restart the dev servers");
  await heading("Seeds for spring");
});
