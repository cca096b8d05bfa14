import assert from "node:assert/strict";
import { api, eventually, startChat, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, isPhone, send } from "../drive.mjs";
import { addNotes, chooseMode, input, log, logged, openChat, replies, untilValue } from "../talk.mjs";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Pastes or drops a file on the message. */
const give = (page, how, name, base64) =>
  input(page).evaluate(
    (element, file) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(file.base64), (char) => char.charCodeAt(0))], file.name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(file.how === "paste" ? new ClipboardEvent("paste", init) : new DragEvent("drop", init));
    },
    { how, name, base64 },
  );

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "SAY: Ready.");
  await untilState(chat, "idle");
  await openChat(page, chat);
  const attached = page.getByRole("list", { name: "Attached" });
  const option = (name) => page.getByRole("listbox", { name: "Suggestions" }).getByRole("option", { name });

  // Completion, by keyboard and by pointer.
  await input(page).fill("/");
  await option("/review").waitFor();
  await checkAccessibility(page);
  await input(page).press("ArrowDown");
  await input(page).press("Tab");
  await untilValue(input(page), "/compact ");
  await input(page).fill("/rv");
  await option("/review").click();
  await page.getByText("what to look for").waitFor();
  await input(page).fill("@crt");
  await option("cart.ts").click();
  await button(attached, "cart.ts").waitFor();
  await input(page).fill("ECHO\nLook at @apx");
  await button(attached, "cart.ts").waitFor({ state: "detached" });
  await option("App.jsx").waitFor();
  await input(page).press("Enter");
  await untilValue(input(page), "ECHO\nLook at @src/App.jsx ");

  // Files: pasted, dropped and picked, and one that fails at first.
  await give(page, "paste", "shot.png", PNG);
  await attached.getByRole("img", { name: "shot.png" }).waitFor();
  await give(page, "drop", "unwanted.txt", btoa("no"));
  await button(attached, "unwanted.txt 1 KB").waitFor();
  await button(attached, "Remove unwanted.txt").click();
  const { promise: progressShown, resolve } = Promise.withResolvers();
  await page.route("**/uploads?*", (route) => progressShown.then(() => route.abort()), { times: 1 });
  const [picker] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await picker.setFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
  await page.getByRole("progressbar", { name: "Uploading notes.txt" }).waitFor();
  assert.ok(await button(page, "Send").isDisabled());
  resolve();
  await page.getByRole("alert").getByText("notes.txt was not attached").waitFor();
  await checkAccessibility(page);
  await button(page, "Try notes.txt again").click();
  await button(attached, "notes.txt 1 KB").waitFor();

  await chooseMode(page, "Ask");
  await page.getByLabel("Model", { exact: true }).selectOption("Careful");
  await page.getByLabel("Effort", { exact: true }).selectOption("High");
  await button(page, "Send").click();
  await replies(page).getByText("model=careful effort=high").waitFor();
  const { mode, attachments } = (await logged(chat, "user_message")).at(-1);
  assert.deepEqual(
    [mode, ...attachments.map(({ path, name }) => path ?? name)],
    ["ask", "src/App.jsx", "shot.png", "notes.txt"],
  );
  await page.reload();
  await eventually(() =>
    log(page)
      .getByRole("img", { name: "shot.png" })
      .evaluate((image) => image.naturalWidth === 1),
  );
  await button(log(page), "shot.png").click();
  await page.getByRole("dialog").getByRole("img", { name: "shot.png" }).waitFor();
  await checkAccessibility(page);
  await button(page.getByRole("dialog"), "Close").click();

  // Enter sends only at a desk, and never what is still being composed.
  await untilState(chat, "idle");
  await input(page).fill("SAY: One");
  await input(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input(page).press("Shift+Enter");
  await input(page).pressSequentially("SAY: Two");
  await input(page).press("Enter");
  if (isPhone) {
    await untilValue(input(page), "SAY: One\nSAY: Two\n");
    await button(page, "Send").click();
  }
  await replies(page).getByText("OneTwo").waitFor();
  assert.equal((await logged(chat, "user_message")).length, 3);

  // A command of one's own, and one that has to be stopped.
  await untilValue(input(page), "");
  await input(page).fill("!cat README.md; exit 3");
  await button(page, "Run").click();
  await log(page).getByText("# Notes").waitFor();
  await log(page).locator(".step-detail").getByText("exit 3").waitFor();
  await untilValue(input(page), "");
  await input(page).fill("!sleep 1000");
  await button(page, "Run").click();
  await button(page, "Stop").click();
  await log(page).locator("summary", { hasText: "sleep 1000" }).getByText("interrupted").waitFor();

  // A new chat is offered what the agent last offered in the project.
  await page.goto(at("/new?agent=scripted"));
  await page.getByLabel("Effort", { exact: true }).selectOption("Low");
  await send(page, "ECHO");
  await replies(page).getByText("model=careful effort=low").waitFor();
  await eventually(async () => (await api("GET", "/chats/new/draft")).text === "");
});
