import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { setImmediate } from "node:timers/promises";
import { follow } from "../src/api/follow.ts";

class PretendSocket extends EventTarget {
  isOpen = true;
  close() {
    this.isOpen = false;
    this.dispatchEvent(new Event("close"));
  }
  say(data: string) {
    this.dispatchEvent(new MessageEvent("message", { data }));
  }
}

/** Follows a pretend server, in a pretend tab, on a pretend clock. */
async function start(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const document = Object.assign(new EventTarget(), { hidden: false });
  Object.assign(globalThis, { document, window: new EventTarget() });
  const connections: PretendSocket[] = [];
  const state = { serverIsDown: false, reconnecting: false, messages: [] as unknown[] };
  const stop = follow({
    open() {
      const socket = new PretendSocket();
      if (!state.serverIsDown) connections.push(socket);
      queueMicrotask(() => socket.dispatchEvent(new Event(state.serverIsDown ? "close" : "open")));
      return socket as unknown as WebSocket;
    },
    onMessage: (message) => state.messages.push(message),
    onReconnecting: (value) => (state.reconnecting = value),
  });
  t.after(stop);

  async function wait(ms: number) {
    await setImmediate();
    t.mock.timers.tick(ms);
    await setImmediate();
  }
  function setHidden(hidden: boolean) {
    document.hidden = hidden;
    document.dispatchEvent(new Event("visibilitychange"));
  }
  await wait(0);
  return { connections, state, stop, wait, setHidden, open: () => connections.map(({ isOpen }) => isOpen) };
}

test("heartbeats keep a connection, and silence replaces it", async (t) => {
  const { connections, open, wait } = await start(t);
  for (let beat = 0; beat < 5; beat++) {
    connections[0]?.say(":\n\n");
    await wait(15_000);
  }
  assert.deepEqual(open(), [true]);
  await wait(21_000);
  await wait(1000);
  assert.deepEqual(open(), [false, true]);
});

test("a hidden tab lets go, and returns without a hint", async (t) => {
  const { open, setHidden, state, wait } = await start(t);
  setHidden(true);
  await wait(60_000);
  assert.deepEqual([open(), state.reconnecting], [[false], false]);
  setHidden(false);
  await wait(0);
  assert.deepEqual([open(), state.reconnecting], [[false, true], false]);
});

test("the hint lasts as long as the server is away", async (t) => {
  const { connections, state, wait } = await start(t);
  state.serverIsDown = true;
  connections[0]?.close();
  await wait(3000);
  assert.equal(state.reconnecting, true);
  state.serverIsDown = false;
  await wait(3000);
  assert.deepEqual([connections.length, state.reconnecting], [2, false]);
});

test("stopping cancels a retry", async (t) => {
  const { connections, open, stop, wait } = await start(t);
  connections[0]?.close();
  await wait(0);
  stop();
  await wait(60_000);
  assert.deepEqual(open(), [false]);
});

test("a socket that was given up on is not heard, and half an event dies with it", async (t) => {
  const { connections, setHidden, state, wait } = await start(t);
  connections[0]?.say("id: 1\ndata: 1\n\nid: 2\ndata: 2\n\nid: 3\ndata: 3");
  setHidden(true);
  setHidden(false);
  await wait(0);
  connections[0]?.say("\n\n");
  connections[1]?.say("id: 3\ndata: 3\n\n");
  assert.deepEqual(state.messages, [1, 2, 3]);
});

test("an outage that ended while the tab was hidden leaves no hint", async (t) => {
  const { connections, setHidden, state, wait } = await start(t);
  state.serverIsDown = true;
  connections[0]?.close();
  await wait(3000);
  assert.equal(state.reconnecting, true);
  setHidden(true);
  assert.equal(state.reconnecting, false);
});
