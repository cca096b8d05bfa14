import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { addProject, api, eventually, startChat, untilState } from "../arrange.mjs";
import {
  choose,
  diffOf,
  fileCount,
  jumpTo,
  numberedLines,
  press,
  readFile,
  runTurn,
  showView,
  undo,
} from "../code.mjs";
import { SIZE, at, button, checkAccessibility, drive, isPhone, land } from "../drive.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const MARKUP = "<img src=x onerror=alert(1)> 100%25.txt";

await drive(SIZE, async (page) => {
  const files = {
    "app.js": numberedLines(100),
    "data.bin": "\0a",
    "logo.png": Buffer.from(PIXEL, "base64"),
    "old-name.txt": "Moved as it is\n",
    "package-lock.json": "{}\n",
    "run.sh": "true\n",
  };
  await addProject("shop", { files });
  const chat = await startChat("shop", "Look around");
  await untilState(chat, "idle");
  await page.goto(at(`/chats/${chat}/changes`));
  await page.getByRole("heading", { name: "Nothing to land" }).waitFor();
  await checkAccessibility(page);

  // Every kind of change appears, live.
  await runTurn(chat, "sed -i 's/line50 = 50/line50 = fifty/' app.js; git commit -qam 'Spell out fifty'", "Use words");
  const steps = [
    "echo b | tee -a data.bin logo.png",
    "mv old-name.txt new-name.txt",
    "chmod +x run.sh",
    "echo '[1]' > package-lock.json",
    `echo '<b>bold</b>' > '${MARKUP}'`,
    "seq -f 'const large = %g;' 20000 > z-large.js",
  ];
  await runTurn(chat, steps.join("; "));
  await diffOf(page, MARKUP).getByText("<b>bold</b>").waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);
  const app = diffOf(page, "app.js");
  assert.deepEqual(await app.locator("mark").allInnerTexts(), ["50", "fifty"]);
  await app.locator("ins .tok-keyword").waitFor();
  await checkAccessibility(page);

  await press(button(app, "Show the previous 20 lines"));
  await app.getByText("const line27 = 27;").waitFor();
  await app.getByText("26 unchanged lines").waitFor();
  if (!isPhone) {
    await page.getByRole("radio", { name: "Split" }).check();
    const [before, after] = [
      await app.getByRole("deletion").boundingBox(),
      await app.getByRole("insertion").boundingBox(),
    ];
    assert.ok(before.y === after.y && before.x < after.x, "side by side");
    await checkAccessibility(page);
  }
  await press(app.getByRole("button", { name: "app.js", expanded: true }));
  await app.getByRole("insertion").waitFor({ state: "detached" });

  await (await jumpTo(page, "data.bin")).getByText("A binary file").waitFor();
  await (await jumpTo(page, "logo.png")).getByText("Before · 1 × 1").waitFor();
  await diffOf(page, "logo.png").getByText("After · 1 × 1").waitFor();
  await (await jumpTo(page, "new-name.txt")).getByText("Renamed, with no lines changed").waitFor();
  await (await jumpTo(page, "run.sh")).getByText("Only its mode changed").waitFor();
  await (await jumpTo(page, "package-lock.json")).getByRole("button", { expanded: false }).waitFor();
  await press(fileCount(page, 8));
  await checkAccessibility(page);
  await page.keyboard.press("Escape");

  // A large patch comes on request, only what is in view is drawn, and the reader keeps their place as files change.
  const large = await jumpTo(page, "z-large.js");
  await press(button(large, "Show it"));
  await large.getByText("const large = 1;").waitFor();
  await page.locator(".diff-list").evaluate((list) => list.scrollTo(0, 200_000));
  const middle = large.getByText("const large = 9990;");
  await middle.scrollIntoViewIfNeeded();
  assert.ok((await large.getByRole("insertion").count()) < 300);
  const [list, header] = [
    await page.locator(".diff-list").boundingBox(),
    await large.getByRole("button", { expanded: true }).boundingBox(),
  ];
  assert.equal(header.y, list.y, "the header sticks");
  const place = await middle.boundingBox();
  await runTurn(
    chat,
    "seq 300 > above.txt; sed -i 's/= 9991;/= changed;/' z-large.js; seq 7 >> z-large.js; seq 205 | sed -i '1r /dev/stdin' z-large.js",
  );
  await large.getByText("const large = changed;").waitFor();
  assert.deepEqual(await middle.boundingBox(), place);
  await showView(page, "History");
  await page.getByRole("list", { name: "Turns" }).waitFor();
  await checkAccessibility(page);
  await showView(page, "Changes");
  await middle.waitFor();
  assert.deepEqual(await middle.boundingBox(), place);

  // A turn, and a commit.
  await choose(page, "Showing: All changes", "Last turn");
  await fileCount(page, 2).waitFor();
  assert.equal(await button(page, "Discard changes").count(), 0);
  await showView(page, "History");
  await press(page.getByRole("list", { name: "Turns" }).getByText("Use words"));
  await button(page, "Showing: Turn 2").waitFor();
  await app.getByText("const line50 = fifty;").waitFor();
  await showView(page, "History");
  await press(button(page, "Show turn 2 in the chat"));
  await page.getByRole("log").getByText("Use words").waitFor();
  await page.goto(at(`/chats/${chat}/history?list=commits`));
  await page.getByRole("list", { name: "On main" }).getByText("Start").waitFor();
  await checkAccessibility(page);
  await press(page.getByRole("list", { name: "In this chat" }).getByText("Spell out fifty"));
  await fileCount(page, 1).waitFor();
  await app.getByText("const line50 = fifty;").waitFor();
  await choose(page, "Showing: Commit", "All changes since main");

  // Discarding, and taking it back.
  await press(button(await jumpTo(page, "new-name.txt"), "Discard changes"));
  await fileCount(page, 8).waitFor();
  assert.equal(await readFile(chat, "old-name.txt"), files["old-name.txt"]);
  await undo(page);
  await fileCount(page, 9).waitFor();
  await choose(page, "More for these changes", "Discard all changes");
  await press(button(page.getByRole("dialog"), "Discard"));
  await page.getByRole("heading", { name: "Nothing to land" }).waitFor();
  await undo(page);
  await fileCount(page, 9).waitFor();

  const message = page.getByRole("textbox", { name: "Commit message" });
  await press(button(page, "Land"));
  await message.fill("Change");
  await checkAccessibility(page);
  await page.goBack();
  await choose(page, "Showing: All changes", "Last turn");
  await press(button(page, "Land"));
  assert.equal(await message.inputValue(), "Change");
  await press(button(page, "Cancel"));
  await land(page, "Change everything");
  await page.getByRole("log").getByText("Landed on main").waitFor();
  const git = (...words) => execFileSync("git", words, { cwd: join(process.env.HOME, "shop"), encoding: "utf8" });
  assert.match(git("show", "main:app.js"), /line50 = fifty/);

  // Commits come a hundred at a time.
  await eventually(async () => (await api("GET", `/chats/${chat}`)).changes.files === 0);
  await runTurn(chat, 'for n in $(seq 100); do git commit -q --allow-empty -m "Step $n"; done; touch last');
  await showView(page, "Changes");
  await press(button(page, "Land"));
  assert.notEqual(await message.inputValue(), "Change everything");
  await page.goto(at(`/chats/${chat}/history?list=commits`));
  await press(button(page, "Show earlier"));
  await page.getByRole("list", { name: "On main" }).getByText("Change everything").waitFor();
  assert.equal(await page.getByRole("list", { name: "In this chat" }).getByRole("listitem").count(), 100);
});
