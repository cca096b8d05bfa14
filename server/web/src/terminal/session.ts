import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import { keepOpen } from "../api/follow.ts";
import { openSocket } from "../api/socket.ts";
import type { Terminal, TerminalNews, TerminalSize } from "../api/types.ts";
import { scheme } from "../ui/theme.ts";
import { toast } from "../ui/toast.tsx";
import { createFeed } from "./feed.ts";
import { readTheme } from "./theme.ts";
import "@xterm/xterm/css/xterm.css";

export type Connection = "replaying" | "live" | "reconnecting";

interface Hooks {
  onConnection: (connection: Connection) => void;
  onExit: () => void;
  /** May change what was typed before it is sent. */
  mapKeys: (keys: string) => string;
}

/** A link's text can say anything, so its address is shown first. */
function offerLink(address: string) {
  toast(address.slice(0, 300), { label: "Open", run: () => window.open(address, "_blank", "noopener,noreferrer") });
}

/** Shows a terminal in `parent`, and keeps it attached. xterm obeys no clipboard escapes, and links only http(s). */
export function startSession(parent: HTMLElement, chatId: string, terminal: Terminal, hooks: Hooks) {
  const isLog = terminal.kind === "log";
  const { fontFamily, fontSize } = getComputedStyle(parent);
  const xterm = new Xterm({
    fontFamily,
    fontSize: parseFloat(fontSize),
    lineHeight: 1.25,
    theme: readTheme(parent),
    minimumContrastRatio: 4.5,
    scrollback: 5000,
    convertEol: isLog,
    disableStdin: isLog,
    cursorInactiveStyle: isLog ? "none" : "outline",
    linkHandler: { activate: (_, address) => offerLink(address) },
  });
  const fit = new FitAddon();
  xterm.loadAddon(fit);
  xterm.open(parent);
  const fitIfShown = () => parent.offsetParent && fit.fit();
  fitIfShown();

  let socket: WebSocket | undefined;
  const send = (message: string | Uint8Array<ArrayBuffer>) =>
    socket?.readyState === WebSocket.OPEN && socket.send(message);
  const sendSize = () => send(JSON.stringify({ cols: xterm.cols, rows: xterm.rows } satisfies TerminalSize));
  const feed = createFeed(xterm, () => hooks.onConnection("live"));
  xterm.onData((keys) => feed.isLive() && send(new TextEncoder().encode(hooks.mapKeys(keys))));
  xterm.onBinary((bytes) => feed.isLive() && send(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
  xterm.onResize(sendSize);
  // Another device may have set its own size meanwhile.
  xterm.textarea?.addEventListener("focus", sendSize);

  const hangUp = keepOpen<string | ArrayBuffer>({
    open() {
      socket = openSocket(`/api/v1/chats/${chatId}/terminals/${encodeURIComponent(terminal.id)}`);
      socket.binaryType = "arraybuffer";
      return socket;
    },
    onOpen() {
      hooks.onConnection("replaying");
      feed.restart();
      sendSize();
    },
    onMessage(message) {
      if (typeof message !== "string") return message.byteLength > 0 && feed.push(new Uint8Array(message));
      if ((JSON.parse(message) as TerminalNews).type === "live") return feed.endOfScrollback();
      hangUp();
      hooks.onExit();
    },
    onReconnecting: (isReconnecting) => isReconnecting && hooks.onConnection("reconnecting"),
  });

  const resizes = new ResizeObserver(fitIfShown);
  resizes.observe(parent);
  const stopTheming = scheme.subscribe(() => (xterm.options.theme = readTheme(parent)));

  return {
    xterm,
    end() {
      hangUp();
      stopTheming();
      resizes.disconnect();
      xterm.dispose();
    },
  };
}
