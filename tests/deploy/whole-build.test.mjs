import assert from "node:assert/strict";
import { test } from "node:test";
import { MAY_SANDBOX, build, cleanAround, docker, inside, remove, untilHealthy } from "./engine.mjs";
import { inSource } from "./host.mjs";

const NAME = "toyon-test-whole";
const skip = process.env.TOYON_TEST_WHOLE_BUILD !== "1" && "it compiles everything; set TOYON_TEST_WHOLE_BUILD=1";

test("the whole Dockerfile builds a server from source", { skip }, async (t) => {
  await cleanAround(t, () => remove({ containers: [NAME] }));
  const image = await build("toyon-test/whole", inSource(""), { RUST: "toyon-test/rust" }, { timeout: 0 });
  t.diagnostic(`The image takes ${await docker("images", "--format", "{{.Size}}", image)}`);

  await docker("run", "--detach", "--name", NAME, "--network", "none", ...MAY_SANDBOX, image);
  await untilHealthy(NAME);
  const { sh } = inside(NAME);
  const [, script] = (await sh("curl -fsS localhost:4141")).match(/<script[^>]* src="([^"]+)"/);
  assert.match(await sh(`curl -fsS -o /dev/null -w '%{content_type}' localhost:4141${script}`), /javascript/);
  assert.equal(await sh("command -v cargo gcc || ls /source 2>/dev/null || true"), "", "the build stays behind");
});
