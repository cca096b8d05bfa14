import { PHONE, ask, button, drive, openPreview } from "./drive.mjs";

await drive(PHONE, async (page) => {
  const { ids } = JSON.parse(await ask("chats"));
  const previews = [];
  for (const [index, name] of ["ada", "bo"].entries()) {
    const preview = await openPreview(page, ids[index]);
    await preview.getByRole("textbox").fill(name);
    await button(preview, "Sign in").click();
    await preview.getByText(`Cookies: csrf=${name}; session=${name}.`).waitFor();
    previews.push(preview);
  }

  // Each is still signed in, and its server gets its own cookies alone.
  for (const [index, name] of ["ada", "bo"].entries()) {
    const preview = previews[index];
    await preview.getByRole("link", { name: "Again" }).click();
    await preview.waitForURL(/again/);
    await preview.getByText(`Cookies: csrf=${name}; session=${name}; theme=dark.`).waitFor();
    await preview.getByText(`Script sees csrf=${name}; theme=dark.`).waitFor();
    await preview.getByText("API says 3 plants").waitFor();
    await preview.getByText("Event says hello").waitFor();
    await preview.getByText("Image loaded").waitFor();
  }
});
