// Draws the PNG icons in public/ from icon.svg:  node scripts/icons.mjs PATH_OF_CHROMIUM

import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const PAPER = "background: #fbf7f2";
// A maskable icon keeps to the middle 80% circle. Android uses only a badge's outline.
const ICONS = [
  ["icon-192", 192, 18, `${PAPER}; border-radius: 22%`],
  ["icon-512", 512, 18, `${PAPER}; border-radius: 22%`],
  ["icon-maskable", 512, 25, PAPER],
  ["apple-touch-icon", 180, 18, PAPER],
  ["badge", 96, 4, "filter: brightness(0) invert(1)"],
];

const browser = await chromium.launch({ executablePath: process.argv[2] });
const page = await browser.newPage();
for (const [name, size, margin, style] of ICONS) {
  await page.setViewportSize({ width: size, height: size });
  const logo = readFileSync("public/icon.svg", "utf8");
  await page.setContent(`<body style="margin: 0"><div style="display: grid; padding: ${margin}%; ${style}">${logo}`);
  await page.screenshot({ path: `public/${name}.png`, omitBackground: true });
}
await browser.close();
