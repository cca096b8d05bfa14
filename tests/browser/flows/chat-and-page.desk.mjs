// What the transcript and the composer have to do with the page beside them.
import assert from "node:assert/strict";
import { untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive } from "../drive.mjs";
import { inPage, openProject, pick, previewOf, untilOutlined } from "../preview.mjs";
import { input, log, logged, toolCall, untilValue } from "../talk.mjs";

await drive(SIZE, async (page) => {
  const chat = await openProject(page, "seeds", {
    fixture: "strict-site",
    files: { "offer.css": ".offer { color: red }\n" },
  });
  const preview = previewOf(page);
  const attached = page.getByRole("list", { name: "Attached" });
  async function sendDraft() {
    await button(page, "Send").click();
    await untilValue(input(page), "");
    await untilState(chat, "idle");
    return ((await logged(chat, "user_message")).at(-1).attachments ?? []).map(({ type }) => type);
  }

  await preview.getByText("42 packets").waitFor();
  await pick(page, button(preview, "Open the basket"));
  await attached.getByText("index.html:11").waitFor();
  await input(page).fill("SAY: Nothing attached");
  await button(attached, "Remove Page /").click();
  await button(attached, "Remove <button>").click();
  assert.deepEqual(await sendDraft(), []);

  // The page takes the focus only from somebody who has turned to it.
  const grabFocus = () => inPage(page, (body) => body.querySelector("a").focus());
  await input(page).click();
  await grabFocus();
  assert.equal(await inPage(page, () => document.hasFocus()), false);
  await preview.getByText("42 packets").click();
  await grabFocus();
  assert.equal(await inPage(page, () => document.activeElement.localName), "a");

  // Leaving the page out lasts for one message.
  const content = [{ type: "diff", path: "offer.css", oldText: "", newText: ".offer { color: red }\n" }];
  await pick(page, button(preview, "Open the basket"));
  await attached.getByText("index.html:11").waitFor();
  await input(page).fill(toolCall("edit", "edit", "Edit offer.css", { content }));
  await checkAccessibility(page);
  assert.deepEqual(await sendDraft(), ["element", "page"]);

  await log(page).locator("summary", { hasText: "Edit offer.css" }).hover();
  await untilOutlined(page, preview.locator(".offer"));
  await input(page).hover();
  await page.locator(".outline").waitFor({ state: "detached" });

  await button(log(page), "<button> index.html:11").click();
  await page.waitForURL(/files\?path=index.html&line=11/);
});
