import assert from "node:assert/strict";
import { addProject, startChat, untilState } from "../arrange.mjs";
import { diffOf, numberedLines, press, runTurn, showView } from "../code.mjs";
import { SIZE, at, button, checkAccessibility, drive, isPhone } from "../drive.mjs";

await drive(SIZE, async (page) => {
  await addProject("shop", { files: { "app.js": numberedLines(12) } });
  const chat = await startChat("shop", "RUN: sed -i 's/= 5;/= five;/' app.js");
  await untilState(chat, "idle");
  await page.goto(at(`/chats/${chat}/changes`));
  const file = diffOf(page, "app.js");
  const gutter = (name) => button(file, `Comment on ${name}`);
  const comment = (name) => page.getByRole("group", { name: `Comment on ${name}`, exact: true });
  const field = page.getByRole("textbox", { name: "Comment", exact: true });

  // A range: by two taps, or a drag.
  if (isPhone) {
    await gutter("line 2").tap();
    await gutter("line 3").tap();
  } else {
    await gutter("line 2").dragTo(gutter("line 3"));
  }
  await comment("lines 2–3").waitFor();
  await page.keyboard.type("Join these");
  await checkAccessibility(page);
  await press(button(file, "Add comment"));

  // By keyboard, on lines as they were.
  await gutter("line 4").focus();
  for (const key of ["ArrowDown", "Shift+ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("This was right");
  await page.keyboard.press("Control+Enter");
  await comment("old lines 5–6").getByText("This was right").waitFor();
  await gutter("line 6").and(page.locator(":focus")).waitFor();

  await press(button(comment("lines 2–3"), "Edit comment"));
  await page.keyboard.type(" two");
  await press(button(file, "Add comment"));
  await press(gutter("line 8"));
  await page.keyboard.type("Never mind");
  await press(button(file, "Add comment"));
  await press(button(comment("line 8"), "Remove comment"));
  await button(page, "Send 2 comments").waitFor();

  // One that is half written follows its line, and keeps the caret, as the agent works and through a reload.
  await press(gutter("line 5"));
  await page.keyboard.type("Half");
  await runTurn(chat, "sed -i '1i // One\\n// Two' app.js");
  await comment("line 7").waitFor();
  await page.keyboard.type(" written");
  await page.reload();
  assert.equal(await field.inputValue(), "Half written");
  await comment("lines 4–5").getByText("Join these two").waitFor();
  await field.fill("Half written\nECHO");

  await press(button(page, "Send 3 comments"));
  const reply = page.getByRole("log").locator("[data-reply]").filter({ hasText: "Half written" });
  await reply.waitFor();
  const prompt = await reply.innerText();
  assert.match(prompt, /app\.js\S*2\S*3[^]*const line2 = 2;\s+const line3 = 3;\s+Join these two/);
  assert.match(prompt, /as it was before the change[^]*const line5 = 5;\s+const line6 = 6;\s+This was right/);
  assert.match(prompt, /const line5 = five;\s+Half written/);
  assert.doesNotMatch(prompt, /Never mind/);
  await showView(page, "Changes");
  await gutter("line 7").waitFor();
  assert.equal(await file.getByRole("group").count(), 0);

  // Nor is it lost when its lines change, or its file leaves the diff.
  await untilState(chat, "idle");
  await press(gutter("line 7"));
  await page.keyboard.type("Still");
  await runTurn(chat, "sed -i 's/five/V/' app.js");
  await comment("line 7").getByText("const line5 = five;").waitFor();
  await runTurn(chat, "git checkout app.js");
  await page.getByRole("heading", { name: "Nothing to land" }).waitFor();
  await page.keyboard.type(" here");
  assert.equal(await field.inputValue(), "Still here");
});
