// Takes OTLP over HTTP, as protobuf, and adds a line of JSON to a file for each span and each metric.
//
//   node collector.mjs FILE     prints its URL
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** The contents of a message's length-delimited fields that have this number. */
function* fields(message, number) {
  let place = 0;
  function varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (message[place] & 127) * scale;
      if (message[place++] < 128) return value;
    }
  }
  while (place < message.length) {
    const tag = varint();
    const kind = tag % 8;
    if (kind === 0) varint();
    const length = kind === 2 ? varint() : { 0: 0, 1: 8, 5: 4 }[kind];
    if (kind === 2 && tag >> 3 === number) yield message.subarray(place, place + length);
    place += length;
  }
}

const at = (message, ...path) =>
  path.reduce((messages, number) => messages.flatMap((within) => [...fields(within, number)]), [message]);

function describe(path, item) {
  const [all, text] = [item.toString("latin1"), (number, encoding) => at(item, number)[0]?.toString(encoding)];
  if (path === "/v1/metrics") return { metric: text(1), all };
  return { trace: text(1, "hex"), id: text(2, "hex"), parent: text(4, "hex"), name: text(5), all };
}

const server = createServer(async (request, response) => {
  // Resources, their scopes, and those scopes' spans or metrics.
  const items = at(await buffer(request), 1, 2, 2);
  appendFileSync(process.argv[2], items.map((item) => `${JSON.stringify(describe(request.url, item))}\n`).join(""));
  response.writeHead(200, { "content-type": "application/x-protobuf" }).end();
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
