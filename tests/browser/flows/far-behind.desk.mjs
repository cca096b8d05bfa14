import { api, eventually, startChat } from "../arrange.mjs";
import { SIZE, drive, send } from "../drive.mjs";
import { addNotes, logged, openChat, replies } from "../talk.mjs";

await drive(SIZE, async (page) => {
  await addNotes();
  const chat = await startChat("notes", "SAY: The start");
  await eventually(async () => (await logged(chat, "turn_ended")).length > 0);
  // A stream from near the start tells of nothing, so only a jump can reach the end.
  await page.routeWebSocket(/\/events\?after=\d{1,2}$/, () => {});
  await openChat(page, chat);
  await replies(page).getByText("The start").waitFor();

  await api("POST", `/chats/${chat}/messages`, { text: "TOOLS: 3000\nSAY: The end" });
  await replies(page).getByText("The end").waitFor();
  await send(page, "SAY: Still live");
  await replies(page).getByText("Still live").waitFor();
});
