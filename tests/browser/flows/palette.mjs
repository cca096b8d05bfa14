import assert from "node:assert/strict";
import { api, untilState } from "../arrange.mjs";
import { SIZE, at, button, checkAccessibility, drive, isPhone } from "../drive.mjs";
import { arrangeChat, choose, heading, list, palette, search, showList } from "../shell.mjs";
import { addNotes, input, log } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const [old] = await Promise.all([
    arrangeChat("Old work", "SAY: The <i>marmalade</i> is ready"),
    arrangeChat("Cart totals", "SAY: Done"),
    arrangeChat("Footer", "SAY: Done"),
  ]);
  await api("POST", `/chats/${old}/archive`);
  await untilState(old, "archived");
  const option = (name) => palette(page).getByRole("option", { name });
  const openPalette = () =>
    isPhone ? choose(page, "Chat actions", "Search and commands") : page.keyboard.press("Control+k");

  await search(page, "zzzz");
  await palette(page).getByText("Nothing matches").waitFor();
  await palette(page).getByRole("combobox").fill("MARMALADE");
  const hit = option(/Old work.*Archived.*marmalade.*ready/).first();
  assert.match(await hit.innerText(), /<i>marmalade<\/i>/);
  await checkAccessibility(page);
  await hit.click();
  await page.waitForURL(new RegExp(`/chats/${old}\\?at=\\d+`));
  await log(page).getByText("marmalade").first().waitFor();

  await showList(page);
  await search(page, "cart tot");
  await page.keyboard.press("Enter");
  await heading(page, "Cart totals").waitFor();

  await openPalette();
  await page.keyboard.type("cart.ts");
  await option("src/cart.ts").click();
  await page.waitForURL(/\/files\?path=src%2Fcart\.ts/);
  await page.getByText("items.length").waitFor();

  await openPalette();
  await page.keyboard.type("dark theme");
  await page.keyboard.press("Enter");
  await page.reload();
  await heading(page, "Cart totals").waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(23, 23, 26)");
  if (isPhone) return;

  // Single keys are text in a field, and shortcuts outside it.
  await input(page).pressSequentially("c2[?");
  assert.equal(await input(page).inputValue(), "c2[?");
  await page.keyboard.press("Escape");
  await page.keyboard.press("2");
  await page.getByRole("tab", { name: "Changes", selected: true }).waitFor();
  await page.keyboard.press("3");
  await page.waitForURL(/\/files\?path=src%2Fcart\.ts/);

  const width = async () => (await page.getByRole("region", { name: "Chat", exact: true }).boundingBox()).width;
  const edge = await page.getByRole("separator", { name: "Width of the chat" }).boundingBox();
  await page.mouse.move(edge.x, 400);
  await page.mouse.down();
  await page.mouse.move(edge.x + 100, 400);
  await page.mouse.up();
  await page.keyboard.press("ArrowLeft");
  assert.equal(await width(), 500);

  await page.keyboard.press("[");
  await list(page).waitFor({ state: "hidden" });
  await checkAccessibility(page);
  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keyboard shortcuts" }).getByText("Next chat").waitFor();
  await checkAccessibility(page);
  await button(page, "Close").click();
  await page.keyboard.press("c");
  await heading(page, "What should change in notes?").waitFor();
  await page.goto(at("/projects"));
  await heading(page, "Projects").waitFor();
  await page.keyboard.press("j");
  await log(page).waitFor();
  // The composer must not take the next key.
  const first = page.url();
  await page.keyboard.press("j");
  await page.waitForURL((url) => url.href !== first);
  await page.keyboard.press("k");
  await page.waitForURL(first);
});
