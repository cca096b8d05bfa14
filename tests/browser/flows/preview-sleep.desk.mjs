// A preview that is out of sight lets its chat sleep, and wakes it when shown again.
import { readFileSync, writeFileSync } from "node:fs";
import { api, eventually } from "../arrange.mjs";
import { SIZE, ask, drive } from "../drive.mjs";
import { goTo, openProject, previewOf, showTab } from "../preview.mjs";

await drive(SIZE, async (page) => {
  const chat = await openProject(page, "seeds", { fixture: "strict-site" });
  const heading = (name) => previewOf(page).getByRole("heading", { name }).waitFor();
  await heading("Seeds for spring");
  await goTo(page, "/about");
  await heading("About");
  await showTab(page, "Changes");

  const config = `${process.env.HOME}/.toyon/config.toml`;
  const usual = readFileSync(config, "utf8");
  async function restartWith(text) {
    await ask("kill the server");
    writeFileSync(config, text);
    await ask("start the server");
  }
  await restartWith(`sleep_after = "1s"\n${usual}`);
  await eventually(async () => {
    const { events } = await api("GET", `/chats/${chat}/page`);
    return events.findLast(({ type }) => type === "worker").state === "asleep";
  });
  await page.locator('iframe[title="Preview"]').waitFor({ state: "detached" });

  await restartWith(usual);
  await showTab(page, "Preview");
  await heading("About");
});
