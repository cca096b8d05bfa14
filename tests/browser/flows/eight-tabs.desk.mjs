// HTTP/1.1 gives a browser six connections to a server, and each tab follows two streams.
import { SIZE, drive, send } from "../drive.mjs";
import { arrangeChat, entry } from "../shell.mjs";
import { addNotes, openChat, replies } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await arrangeChat("Shared", "SAY: First");
  const tabs = [page];
  while (tabs.length < 8) tabs.push(await page.context().newPage());
  for (const tab of tabs) await openChat(tab, chat);

  await send(tabs.at(-1), "SAY: To all\nRUN: seq 7 > seven.txt");
  for (const tab of tabs) {
    await replies(tab).getByText("To all").waitFor();
    await entry(tab, /Shared.*\+7/).waitFor();
  }
});
