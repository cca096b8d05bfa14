// Signs in through a real Gitea. Its `dev` has the email address of the server's owner, `reviewer` is on the
// allowlist, and `stranger` is not.
import assert from "node:assert/strict";
import { api } from "./arrange.mjs";
import { DESK, at, button, drive } from "./drive.mjs";

/** Presses `name`, and signs in at Gitea if `user` is given. Returns the answer that the app then sends Toyon. */
async function visit(page, name, user, asksConsent = true) {
  const isAnswer = (request) => request.method() === "POST" && /v1\/(sign-in\/oidc|identities)$/.test(request.url());
  const answer = page.waitForRequest(isAnswer);
  await button(page, name).click();
  if (user) {
    await page.locator("#user_name").fill(user);
    await page.locator("#password").fill("made-up-password");
    await button(page, "Sign In").click();
    if (asksConsent) await page.locator("#authorize-app").click();
  }
  return (await answer).postDataJSON();
}

async function whoIs(page) {
  const token = await page.waitForFunction(() => localStorage.getItem("toyon.token"));
  const { name, role, email } = await api("GET", "/me", undefined, await token.jsonValue());
  return [name, role, email];
}

await drive(DESK, async (owner, { newBrowser }) => {
  const CONTINUE = "Continue with Gitea";
  const stranger = await newBrowser(DESK, at("/"));
  await visit(stranger, CONTINUE, "stranger");
  await stranger.getByText(/stranger@elsewhere.test .* is not on this server's allowlist/).waitFor();

  const reviewer = await newBrowser(DESK, at("/"));
  const answer = await visit(reviewer, CONTINUE, "reviewer");
  assert.deepEqual(await whoIs(reviewer), ["reviewer", "member", "reviewer@example.test"]);
  await assert.rejects(api("POST", "/sign-in/oidc", answer), /took too long, or began somewhere else/);
  await api("DELETE", "/users/reviewer");
  await visit(reviewer, CONTINUE);
  await reviewer.getByText("Your account here was removed").waitFor();

  // The same email address is not taken for the same person, until they connect the two themselves.
  const laptop = await newBrowser(DESK, at("/"));
  await visit(laptop, CONTINUE, "dev");
  await laptop.getByText("An account here has that email address already").waitFor();
  await owner.goto(at("/settings"));
  await visit(owner, "Connect Gitea", "dev", false);
  await owner.getByText("Your account there signs you in here").waitFor();
  await laptop.goto(at("/"));
  await visit(laptop, CONTINUE);
  assert.deepEqual(await whoIs(laptop), ["Dev", "admin", "dev@example.test"]);
  assert.equal((await api("GET", "/users")).length, 2);
});
