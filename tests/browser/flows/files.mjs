import assert from "node:assert/strict";
import { addProject, api, eventually, startChat, untilState } from "../arrange.mjs";
import { choose, numberedLines, press, readFile, runTurn, showView, undo } from "../code.mjs";
import { SIZE, at, button, checkAccessibility, drive } from "../drive.mjs";

const MARKUP = "<img src=x> 100%25 & more.txt";
const WINDOWS = "\uFEFFfirst\r\nsecond\nthird\r\nfourth\r\nlast";

await drive(SIZE, async (page) => {
  const files = {
    [MARKUP]: "Plain words\n",
    "data.bin": "\0",
    "src/app.js": numberedLines(300),
    "src/notes.txt": numberedLines(5, (n) => `note ${n}`),
    "windows.txt": WINDOWS,
  };
  await addProject("shop", { files });
  const chat = await startChat(
    "shop",
    "RUN: echo '// Needle' >> src/app.js; ln -s src/app.js link; seq 200000 > large.txt; mkdir many; cd many; seq 2000 | xargs touch",
  );
  await untilState(chat, "idle");
  await page.goto(at(`/chats/${chat}/files`));
  const pane = page.locator("#files-panel");
  const item = (name) => pane.getByRole("treeitem", { name });
  const editor = (path) => pane.getByRole("textbox", { name: path, exact: true });
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  async function showList() {
    if (await button(pane, "All files").isVisible()) await press(button(pane, "All files"));
  }
  async function open(name) {
    await showList();
    await press(item(name));
  }
  async function append(line, text) {
    await pane.locator(".cm-line", { hasText: line }).click();
    await keys("End");
    await page.keyboard.type(text);
  }
  async function saveAs(path, expected) {
    await press(button(pane, "Save"));
    await eventually(async () => (await readFile(chat, path)) === expected);
    await pane.getByText("Unsaved", { exact: true }).waitFor({ state: "detached" });
  }

  // The tree, by keyboard.
  await item("src has changes").waitFor();
  await checkAccessibility(page);
  await pane.getByRole("tree").focus();
  await keys("ArrowRight", "ArrowRight");
  await item("1 added").first().waitFor();
  assert.ok((await pane.getByRole("treeitem").count()) < 100);
  await keys("ArrowLeft", "ArrowLeft", "s", "ArrowRight", "ArrowDown", "Enter");
  await editor("src/app.js").locator(".tok-keyword").first().waitFor();
  await checkAccessibility(page);
  await editor("src/app.js").focus();
  await keys("Escape", "Tab");
  assert.equal(await editor("src/app.js").and(page.locator(":focus")).count(), 0, "the keyboard can leave");

  for (const [name, says] of [
    ["data.bin", "A binary file"],
    ["link", "A symbolic link"],
    ["large.txt", "Too large to open here"],
    [MARKUP, "Plain words"],
  ]) {
    await open(name);
    await pane.getByText(says).waitFor();
  }
  await pane.getByRole("heading", { name: MARKUP }).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);

  // Finding by name, and searching in contents.
  await showList();
  await pane.getByRole("combobox", { name: "Find a file" }).fill("snts");
  await pane.getByRole("option", { name: "notes.txt" }).waitFor();
  await press(button(pane, "Search in contents"));
  const search = pane.getByRole("combobox", { name: "Search in files" });
  await search.fill("needle");
  await pane.getByRole("option", { name: "Needle" }).waitFor();
  await checkAccessibility(page);
  await press(button(pane, "Match case"));
  await pane.getByText("No line matches").waitFor();
  await press(button(pane, "Regular expression"));
  await search.fill("(");
  await pane.getByRole("alert").getByText("cannot be searched for").waitFor();
  await search.fill("line2[5]0\\b");
  await press(pane.getByRole("option", { name: "line250" }));
  await pane.locator(".cm-activeLine", { hasText: "const line250 = 250;" }).waitFor();
  await press(button(pane, "Find in this file"));
  await page.keyboard.type("Needle");
  await keys("Enter");
  await pane.locator(".cm-activeLine", { hasText: "// Needle" }).waitFor();
  await checkAccessibility(page);
  await choose(page, "More for this file", "History of this file");
  await page.getByRole("list", { name: "On main" }).getByText("Start").waitFor();

  // An edit outlasts other files, other views and a reload, and leaves the other lines exactly as they were.
  await page.goto(at(`/chats/${chat}/files?path=windows.txt`));
  await append("third", " edited\nadded");
  await open("data.bin");
  await showView(page, "Changes");
  await showView(page, "Files");
  await open("windows.txt unsaved");
  await page.reload();
  await editor("windows.txt").getByText("third edited").click();
  await keys("Control+s");
  await pane.getByText("Unsaved", { exact: true }).waitFor({ state: "detached" });
  assert.equal(await readFile(chat, "windows.txt"), WINDOWS.replace("third", "third edited\r\nadded"));

  // An unedited file follows the agent. An edited one offers a merge where that is clean.
  const path = "src/notes.txt";
  const change = (from, to) => runTurn(chat, `sed -i 's/${from}/${to}/' ${path}`);
  const conflict = pane.getByText("This file changed while you were editing it");
  await page.goto(at(`/chats/${chat}/files?path=${path}`));
  await editor(path).waitFor();
  await change("note 1", "one");
  await editor(path).getByText("one").waitFor();
  await append("note 5", " mine");
  await change("note 2", "two");
  await pane.getByRole("insertion").getByText("two").waitFor();
  assert.ok(await button(pane, "Save").isDisabled());
  await checkAccessibility(page);
  await press(button(pane, "Merge both"));
  await saveAs(path, "one\ntwo\nnote 3\nnote 4\nnote 5 mine\n");

  await append("note 3", " mine");
  await change("note 3", "three");
  await conflict.waitFor();
  assert.equal(await button(pane, "Merge both").count(), 0);
  await press(button(pane, "Take the new one"));
  await editor(path).getByText("three").waitFor();
  await undo(page);
  await press(button(pane, "Keep mine"));
  await saveAs(path, "one\ntwo\nnote 3 mine\nnote 4\nnote 5 mine\n");

  // A change that slips in just before the save is not overwritten.
  await append("note 4", " mine");
  await page.route("**/file", (route) => change("note 4", "four").then(() => route.continue()), { times: 1 });
  const answer = page.waitForResponse(
    (response) => response.request().method() === "PUT" && response.url().endsWith("/file"),
  );
  await press(button(pane, "Save"));
  assert.equal((await answer).status(), 409);
  await conflict.waitFor();
  await editor(path).getByText("note 4 mine").waitFor();
  assert.match(await readFile(chat, path), /^four$/m);

  await runTurn(chat, `rm ${path}`);
  await pane.getByText("This file was removed").waitFor();
  await editor(path).getByText("note 4 mine").waitFor();

  // Those who cannot steer can only read.
  await api("POST", `/chats/${chat}/archive`);
  await untilState(chat, "archived");
  await page.goto(at(`/chats/${chat}/files?path=windows.txt`));
  await pane.getByText("Read-only").waitFor();
  assert.equal(await editor("windows.txt").getAttribute("aria-readonly"), "true");
  assert.equal(await button(pane, "Save").count(), 0);
  await showView(page, "Changes");
  await page.getByRole("group", { name: "link" }).waitFor();
  assert.equal(await page.getByRole("button", { name: /^(Comment on|Discard|Land$)/ }).count(), 0);
  await checkAccessibility(page);
});
