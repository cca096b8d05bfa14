// Picking, outlines and components in React, Vue and Svelte on Vite: their latest versions, then older ones.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { SIZE, button, checkAccessibility, drive } from "../drive.mjs";
import * as helpers from "../preview.mjs";

const { attached, goTo, openProject, pick, previewOf, promptOfDraft, run, untilAddress, untilOutlined } = helpers;

const OLDER = Object.fromEntries(
  ["package.json", "package-lock.json", "vite.config.js"].map((name) => [
    name,
    readFileSync(new URL(`../../fixtures/vite-older/${name}`, import.meta.url)),
  ]),
);

await drive(SIZE, async (page) => {
  const preview = previewOf(page);
  const panel = page.getByRole("complementary", { name: "Design and changed files" });
  const row = (name) => panel.getByRole("button", { name });
  const showList = (name) => panel.getByRole("radio", { name }).check();
  let chat;
  async function placeOf(element, options) {
    await element.waitFor();
    return attached(chat, () => pick(page, element, options));
  }
  async function checkCards(name, path) {
    await showList("Components");
    await row(new RegExp(`^${name} ${path} ×2`)).hover();
    await untilOutlined(page, preview.locator(".card"));
  }

  async function checkReact() {
    assert.equal(await placeOf(preview.getByRole("heading", { name: "Ivy" })), "Card src/react/Card.jsx:7");
    // A library draws the link.
    assert.equal(await placeOf(preview.getByRole("link")), "Shop src/react/Shop.jsx:9");
    // React reuses the paragraph for other JSX.
    await preview.getByRole("link").click();
    await untilAddress(page, "/care");
    assert.equal(await placeOf(preview.getByText("Water them")), "Shop src/react/Shop.jsx:11");
    await button(preview, "Buy Fern (0)").click();
    await button(page, "Page back").click();
    await preview.getByText("hard to kill").waitFor();

    // A hot update moves the lines, and keeps the elements.
    await run(chat, "sed -i -e '2a const unit = 1;\\n' -e s/Buy/Order/ src/react/Card.jsx");
    assert.equal(await placeOf(button(preview, "Order Fern (1)")), "Card src/react/Card.jsx:10");
    assert.equal(
      await placeOf(preview.locator(".card").first(), { position: { x: 8, y: 8 } }),
      "Card src/react/Card.jsx:8",
    );
    assert.match(
      await promptOfDraft(page, chat),
      /component Card draws it. Its source is at \W?src\/react\/Card.jsx:10/,
    );

    await button(page, "Design and changed files").click();
    await showList("Changed");
    await row(/^Card.jsx/).hover();
    await untilOutlined(page, preview.locator(".card"));
    await checkCards("Card", "src/react/Card.jsx");
  }

  async function checkSvelte() {
    await goTo(page, "/svelte.html");
    await preview.getByRole("heading", { name: "Svelte plants" }).waitFor();
    assert.equal(await placeOf(button(preview, "Save Ivy")), "Pot src/svelte/Pot.svelte:8");
    await checkCards("Pot", "src/svelte/Pot.svelte");
    assert.match(await promptOfDraft(page, chat), /src\/svelte\/Pot.svelte:8/);
  }

  chat = await openProject(page, "latest", { fixture: "vite-frameworks" });
  await preview.getByRole("heading", { name: "Ivy" }).waitFor();
  // What a script throws is listed at its line in the source.
  await helpers.inPage(page, async () => {
    const { Card } = await import("/src/react/Card.jsx");
    await Promise.try(Card).catch(console.error);
  });
  await button(page, "1 page error").click();
  await page.getByText(/Cannot destructure[^]*src\/react\/Card.jsx:3/).waitFor();
  await button(page, "Clear").click();

  await checkReact();
  // The page declares no encoding.
  await helpers.startPicking(page);
  await preview.getByRole("heading", { name: "Ivy" }).hover();
  await page.getByRole("toolbar", { name: "Picker" }).getByText("Card · h2").waitFor();
  await page.keyboard.press("Escape");
  await checkAccessibility(page);
  await showList("Tokens");
  await row(/^--leaf/).hover();
  await untilOutlined(page, preview.locator(".card button"));

  // Vite's own errors are listed until they are put right.
  await run(chat, "echo 'const = ;' >> src/react/Card.jsx");
  await page.getByRole("button", { name: /page error/ }).click();
  await page.getByRole("list", { name: "Errors" }).getByText("const = ;").first().waitFor();
  await run(chat, "sed -i '$d' src/react/Card.jsx");
  await page.getByRole("button", { name: /page error/ }).waitFor({ state: "hidden" });

  await goTo(page, "/vue.html");
  assert.equal(await placeOf(button(preview, "Save Ivy")), "Card src/vue/Card.vue:10");
  // It is drawn inside the card, and written outside it.
  assert.equal(await placeOf(preview.getByText("Likes shade").first()), "Garden src/vue/Garden.vue:9");
  await checkCards("Card", "src/vue/Card.vue");
  assert.match(await promptOfDraft(page, chat), /src\/vue\/Card.vue:10/);
  await checkSvelte();

  chat = await openProject(page, "older", { fixture: "vite-frameworks", files: OLDER });
  await checkReact();
  await checkSvelte();
});
