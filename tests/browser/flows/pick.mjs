// Pointing at plain HTML that forbids framing, has a strict policy and comes compressed; and its design pane.
import assert from "node:assert/strict";
import { api, eventually, untilState } from "../arrange.mjs";
import { SIZE, button, checkAccessibility, drive, isPhone } from "../drive.mjs";
import * as helpers from "../preview.mjs";

const { attached, inPage, openProject, pick, previewOf, promptOfDraft, run, showTab, startPicking, untilOutlined } =
  helpers;

await drive(SIZE, async (page) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const chat = await openProject(page, "seeds", { fixture: "strict-site" });
  const preview = previewOf(page);
  const picker = page.getByRole("toolbar", { name: "Picker" });
  await preview.getByText("42 packets").waitFor();
  const markup = () => inPage(page, () => document.documentElement.outerHTML);
  const untouched = await markup();

  // A pick that nobody asked for is ignored. The title that follows it shows that it has arrived.
  await inPage(page, () => {
    parent.postMessage({ type: "picked", element: { text: "Unasked", markup: "<b>Unasked</b>" } }, "*");
    parent.postMessage({ type: "title", title: "After the forgery" }, "*");
  });
  await page.getByText("After the forgery").waitFor({ state: "attached" });

  if (isPhone) {
    await startPicking(page);
    await button(preview, "Open the basket").tap();
    await picker.getByText("button#basket").waitFor();
    await checkAccessibility(page);
    await button(picker, "Widen").tap();
    await untilOutlined(page, preview.locator(".offer"));
    await button(picker, "Narrow").tap();
    await untilOutlined(page, preview.locator("#basket"));

    const touch = await page.context().newCDPSession(page);
    const drag = (type, y) => touch.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 200, y }] : [] });
    await drag("touchStart", 560);
    for (const y of [540, 500, 460, 420]) await drag("touchMove", y);
    await drag("touchEnd");
    await eventually(() => inPage(page, () => scrollY > 0));
    // Clicks, because a tap would only stop a page that is still gliding.
    await button(picker, "Widen").click();
    await picker.getByText("section.offer").waitFor();
    assert.equal(await attached(chat, () => button(picker, "Add to message").click()), "index.html:9");
  } else {
    const placeOf = (element) => attached(chat, () => pick(page, element));
    assert.equal(await placeOf(button(preview, "Open the basket")), "index.html:11");
    assert.equal(await placeOf(button(preview, "Sold out")), "index.html:12");
    // A script made it, and nothing in the source says so.
    assert.equal(await placeOf(preview.getByText("42 packets")), "");
    // Another page has the same line.
    assert.equal(await placeOf(preview.getByText("Grown in the open")), "index.html:16");

    await page.keyboard.press("Escape");
    await page.keyboard.press("p");
    await picker.waitFor();
    for (const key of ["ArrowDown", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await picker.getByText("section.offer").waitFor();
    await untilOutlined(page, preview.locator(".offer"));
    await checkAccessibility(page);
    assert.equal(await attached(chat, () => page.keyboard.press("Enter")), "index.html:9");

    await pick(page, preview.getByRole("link"), { modifiers: ["Alt"] });
    await page.waitForURL(/files\?path=index.html&line=8/);
    await showTab(page, "Preview");
  }
  assert.deepEqual(await inPage(page, () => window.heard), []);
  assert.equal(await markup(), untouched);
  const prompt = await promptOfDraft(page, chat);
  assert.match(prompt, /Its source is at \W?index.html:9\b[^]*Sweet peas[^]*<section class="offer"> <h2>/);
  assert.doesNotMatch(prompt, /Unasked/);

  if (!isPhone) {
    const content = [{ type: "diff", path: "/workspace/index.html", oldText: "a", newText: "b" }];
    const edit = { sessionUpdate: "tool_call", toolCallId: "1", kind: "edit", title: "Edit the front page", content };
    await api("POST", `/chats/${chat}/messages`, { text: `UPDATE: ${JSON.stringify(edit)}` });
    await untilState(chat, "idle");
    await page.getByText("Edit the front page", { exact: true }).hover();
    await untilOutlined(page, preview.locator("body"));
  }

  await run(chat, "echo 'h1:hover { color: red }' > extra.css");
  await showTab(page, "Preview");
  await button(page, "Design and changed files").click();
  const panel = page.getByRole("complementary", { name: "Design and changed files" });
  const choose = (name) => panel.getByRole("button", { name })[isPhone ? "tap" : "click"]();
  await choose(/^extra.css/);
  await untilOutlined(page, preview.locator("h1"));
  await checkAccessibility(page);

  await panel.getByRole("radio", { name: "Tokens" }).check();
  await panel.getByRole("list", { name: "Colours" }).getByText("#c2417a").waitFor();
  await inPage(page, () => document.documentElement.style.setProperty("--petal", "rgb(1, 2, 3)"));
  await choose("--petal rgb(1, 2, 3)");
  await untilOutlined(page, preview.locator("h2"));
  await panel.getByText("url(/pattern.png)").waitFor();
  await checkAccessibility(page);
  await panel.getByRole("searchbox").fill("gut");
  await panel.getByText("--petal").waitFor({ state: "hidden" });
  await button(panel, "Open site.css:3").click();
  await page.waitForURL(/files\?path=site.css&line=3/);
  assert.ok(!requested.some((url) => url.includes("pattern.png")));
});
