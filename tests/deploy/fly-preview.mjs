// Opens a chat's preview through the stand-in for Fly's proxy.
import assert from "node:assert/strict";
import { DESK, at, drive, openPreview } from "../browser/drive.mjs";

const { PROXY, CHAT } = process.env;

await drive({ ...DESK, proxy: { server: PROXY }, ignoreHTTPSErrors: true }, async (page) => {
  const preview = await openPreview(page, CHAT);
  await preview.getByRole("heading", { name: "After" }).waitFor();
  const { hostname, port } = new URL(preview.url());
  assert.equal(hostname, new URL(at("/")).hostname);
  assert.notEqual(port, "");
});
