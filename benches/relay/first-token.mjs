// Prints the median milliseconds from sending a model request of 100 KB to the first byte of its reply's body.
import { once } from "node:events";
import { request } from "node:http";

const content = `SAY: hello\n${"word ".repeat(20_000)}`;
const body = JSON.stringify({ model: "claude-sonnet-5", stream: true, messages: [{ role: "user", content }] });
const [url, key] = process.argv.slice(-2);
const times = [];
for (let round = 0; round < 600; round++) {
  const start = performance.now();
  const [response] = await once(request(url, { method: "POST", headers: { "x-api-key": key } }).end(body), "response");
  if (response.statusCode !== 200) throw new Error(`answered ${response.statusCode}`);
  const ended = once(response, "end");
  await once(response, "data");
  times.push(performance.now() - start);
  await ended;
}
console.log(times.slice(100).sort((a, b) => a - b)[250]);
