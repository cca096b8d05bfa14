import { token } from "../auth/token.ts";
import { api } from "./client.ts";

/** `path` starts with `/api/v1`. A socket can carry no header, so the token goes as a subprotocol. */
export function openSocket(path: string): WebSocket {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + path, ["toyon", `bearer.${token.get()}`]);
  // A refused socket gives no status. A request does, and a 401 signs this browser out.
  socket.addEventListener("error", () => void api.GET("/api/v1/me").catch(() => {}));
  return socket;
}
