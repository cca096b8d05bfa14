import assert from "node:assert/strict";
import { eventually } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive } from "../drive.mjs";
import { inPage, openProject, previewOf } from "../preview.mjs";
import { arrangeChat, choose, entry, heading, list, palette, search } from "../shell.mjs";
import { addNotes, input, log } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  await arrangeChat("Thumbs", "RUN: echo new > new.txt");

  /** As iOS does: the page keeps its size, and is scrolled under the keyboard. */
  const setView = (height, offsetTop) =>
    page.evaluate(
      (view) => {
        for (const [name, value] of Object.entries(view))
          Object.defineProperty(visualViewport, name, { value, configurable: true });
        visualViewport.dispatchEvent(new Event("resize"));
      },
      { height, offsetTop },
    );
  async function staysInView(...controls) {
    await setView(440, 60);
    for (const control of controls) {
      await eventually(async () => {
        const { y, height } = await control.boundingBox();
        return y >= 60 && y + height <= 500;
      });
    }
    await setView(SIZE.viewport.height, 0);
  }

  await page.getByRole("link", { name: "New chat" }).click();
  await input(page).tap();
  await staysInView(input(page), button(page, "Send"));
  await page.goBack();

  await search(page, "Thumbs");
  await staysInView(palette(page).getByRole("combobox"), palette(page).getByRole("option").first());
  await page.goBack();
  await palette(page).waitFor({ state: "hidden" });

  await entry(page, "Thumbs").click();
  await input(page).tap();
  await staysInView(heading(page, "Thumbs"), input(page), button(page, "Send"));

  await page.getByRole("tab", { name: "Changes" }).click();
  await button(page, "Land").click();
  const dialog = page.getByRole("dialog");
  await staysInView(dialog.getByRole("textbox"), button(dialog, "Land"), button(dialog, "Cancel"));
  await page.goBack();
  await dialog.waitFor({ state: "hidden" });

  // Overlays that were closed by hand, or gave way to another, leave no step behind.
  await choose(page, "More views", "History");
  await page.waitForURL(/history$/);
  await button(page, "Chat actions").click();
  await checkAccessibility(page);
  await page.touchscreen.tap(100, 100);
  await dialog.waitFor({ state: "hidden" });
  await choose(page, "Chat actions", "Rename chat");
  await staysInView(button(dialog, "Rename"));
  await page.goBack();
  await dialog.waitFor({ state: "hidden" });
  assert.match(page.url(), /history$/);
  await choose(page, "Chat actions", "Rename chat");
  await button(dialog, "Cancel").click();
  await page.goBack();
  await page.getByRole("tab", { name: "Changes", selected: true }).waitFor();
  await page.goBack();
  await log(page).waitFor();
  await page.goBack();
  await list(page).waitFor();

  // Beside a preview too, where no step may reload the page.
  await openProject(page, "seeds", { fixture: "strict-site" });
  await previewOf(page).getByRole("link", { name: "About us" }).waitFor();
  for (let times = 0; times < 3; times++) {
    await button(page, "Chat actions").click();
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "hidden" });
  }
  await previewOf(page).getByRole("link", { name: "About us" }).click();
  await previewOf(page).getByRole("heading", { name: "About", exact: true }).waitFor();
  await inPage(page, () => (window.isMarked = true));
  await choose(page, "More views", "History");
  await page.waitForURL(/history$/);
  await page.goBack();
  await page.getByRole("tab", { name: "Preview", selected: true }).waitFor();
  assert.ok(await inPage(page, () => window.isMarked));
  await page.evaluate(() => history.back());
  await page.waitForURL((url) => !url.pathname.endsWith("/preview"));
});
