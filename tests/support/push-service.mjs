// A push service and a device in one, on loopback: it checks each request as RFC 8292 says, and decrypts it as
// RFC 8291 does. Requests to other paths are kept as webhook calls.
import assert from "node:assert/strict";
import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const derive = (secret, salt, info, length) => Buffer.from(hkdfSync("sha256", secret, salt, info, length));

function checkSignature(authorization, serverKey, origin) {
  const [, header, claims, signature, key] = authorization.match(/^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), k=([\w-]+)$/);
  assert.equal(key, serverKey);
  const point = Buffer.from(key, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const publicKey = createPublicKey({ key: { kty: "EC", crv: "P-256", x, y }, format: "jwk" });
  const signer = { key: publicKey, dsaEncoding: "ieee-p1363" };
  assert.ok(verify("sha256", Buffer.from(`${header}.${claims}`), signer, Buffer.from(signature, "base64url")));
  const { aud, exp, sub } = JSON.parse(Buffer.from(claims, "base64url"));
  assert.equal(aud, origin);
  assert.ok(exp > Date.now() / 1000 && exp < Date.now() / 1000 + 86_400);
  assert.match(sub, /^(https|mailto):/);
}

function decrypt(body, device, auth) {
  const [salt, senderKey, record] = [
    body.subarray(0, 16),
    body.subarray(21, 21 + body[20]),
    body.subarray(21 + body[20]),
  ];
  assert.ok(body.length <= 4096 && body.readUInt32BE(16) > record.length);
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), device.getPublicKey(), senderKey]);
  const secret = derive(device.computeSecret(senderKey), auth, info, 32);
  const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
  const decipher = createDecipheriv("aes-128-gcm", key, derive(secret, salt, "Content-Encoding: nonce\0", 12));
  decipher.setAuthTag(record.subarray(-16));
  const plain = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
  assert.equal(plain.at(-1), 2);
  return JSON.parse(plain.subarray(0, -1));
}

/** `serverKey` is the `applicationServerKey`. Statuses put in `refusals` answer the next pushes. */
export async function startPushService(serverKey) {
  const [device, auth] = [createECDH("prime256v1"), randomBytes(16)];
  const keys = { p256dh: device.generateKeys("base64url"), auth: auth.toString("base64url") };
  const [pushes, calls, refusals] = [[], [], []];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const body = await buffer(request);
    if (url !== "/push") calls.push({ url: new URL(url, origin), headers, body: body.toString() });
    else if (refusals.length > 0) return response.writeHead(refusals.shift(), { "retry-after": 1 }).end();
    else {
      checkSignature(headers.authorization, serverKey, origin);
      assert.equal(headers["content-encoding"], "aes128gcm");
      assert.match(headers.ttl, /^\d+$/);
      pushes.push(decrypt(body, device, auth));
    }
    response.writeHead(201).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, subscription: { endpoint: `${origin}/push`, keys }, pushes, calls, refusals };
}
