// A passkey signs in by itself, but not from a preview, twice or once removed. Also API tokens, and `toyon login`.
import assert from "node:assert/strict";
import { api } from "../arrange.mjs";
import { PHONE, at, button, checkAccessibility, drive } from "../drive.mjs";

await drive(PHONE, async (page) => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const checksUser = { hasUserVerification: true, isUserVerified: true };
  await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: { protocol: "ctap2", transport: "internal", hasResidentKey: true, ...checksUser },
  });
  const dialog = page.getByRole("dialog");
  const removePasskey = page.getByRole("button", { name: /^Remove the passkey/ });

  /** Calls the API by the app's own name, which passkeys are bound to, and with no token. */
  const post = (path, body) =>
    page.evaluate(
      async ([url, body]) => {
        const headers = { "content-type": "application/json" };
        return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
      },
      [`/api/v1${path}`, body],
    );

  await page.goto(at("/settings"));
  await button(page, "Add a passkey").click();
  await removePasskey.waitFor();

  // The browser lets a subdomain, as a preview is, use the app's passkeys.
  const { attempt, options } = await post("/sign-in/passkey-challenges");
  const preview = at("/").replace("//", "//preview.");
  await page.route(preview, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(preview);
  const credential = await page.evaluate(async (json) => {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(json);
    return (await navigator.credentials.get({ publicKey })).toJSON();
  }, options);
  await page.goto(at("/settings"));
  assert.match((await post("/sign-in/passkey", { attempt, credential })).error, /not accepted.*origin/i);

  // A request to approve waits through a sign-in.
  await button(page, "Sign out").click();
  await button(page, "Sign in with a passkey").waitFor();
  const login = await post("/sign-in/request");
  await page.goto(login.url);
  await page.getByText("Sign in here first").waitFor();
  await checkAccessibility(page);
  const [answer] = await Promise.all([
    page.waitForRequest("**/sign-in/passkey"),
    button(page, "Sign in with a passkey").click(),
  ]);
  await page.getByText(login.words).waitFor();
  await checkAccessibility(page);
  await button(page, "Sign it in as me").click();
  await page.getByText("The device is signed in").waitFor();
  const { signed_in } = await post("/sign-in/pairing/wait", { attempt: login.attempt });
  assert.equal((await api("GET", "/me", undefined, signed_in.token)).id, (await api("GET", "/me")).id);

  // Neither as it was, nor as the answer to a new challenge.
  const used = answer.postDataJSON();
  assert.match((await post("/sign-in/passkey", used)).error, /too long/);
  const fresh = await post("/sign-in/passkey-challenges");
  assert.match((await post("/sign-in/passkey", { ...used, attempt: fresh.attempt })).error, /not accepted.*challenge/i);

  await page.goto(at("/settings"));
  await button(page, "Make a token").click();
  await dialog.getByLabel("Name").fill("Nightly");
  await checkAccessibility(page);
  await button(dialog, "Make token").click();
  const token = await dialog.locator(".copyable").innerText();
  await button(dialog, "Done").click();
  await assert.rejects(api("GET", "/users", undefined, token), /scope full/);
  await button(page, "Revoke Nightly").click();
  await button(dialog, "Revoke").click();
  await page.getByRole("heading", { name: "Nightly", exact: true }).waitFor({ state: "hidden" });
  await assert.rejects(api("GET", "/me", undefined, token));

  await removePasskey.click();
  await button(dialog, "Remove").click();
  await removePasskey.waitFor({ state: "detached" });
  await button(page, "Sign out").click();
  await button(page, "Sign in with a passkey").click();
  await page.getByText("This server does not know that passkey").waitFor();
});
