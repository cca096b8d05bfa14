import { publicAddress } from "./address.ts";

/** Sends the page's requests for the container's ports through the preview's own origin. */
export function reroute(shownPort: string) {
  const moved = (address: unknown) => publicAddress(String(address), location.href, shownPort);
  const withMoved = (args: unknown[], index: number) =>
    args.map((value, at) => (at === index ? (moved(value) ?? value) : value));
  const wrap = <T extends Function>(original: T, index: number) =>
    new Proxy(original, {
      apply: (target, self, args) => Reflect.apply(target, self, withMoved(args, index)),
      construct: (target, args, subclass) => Reflect.construct(target, withMoved(args, index), subclass),
    });

  window.fetch = wrap(window.fetch, 0);
  window.Request = wrap(Request, 0);
  window.WebSocket = wrap(WebSocket, 0);
  window.EventSource = wrap(EventSource, 0);
  window.open = wrap(window.open, 0);
  XMLHttpRequest.prototype.open = wrap(XMLHttpRequest.prototype.open, 1);
  navigator.sendBeacon = wrap(navigator.sendBeacon, 0);

  // Elements that scripts made, just as they are used or have failed to load.
  const fix = (element: unknown, attribute: string) => {
    const address = element instanceof Element && moved(element.getAttribute(attribute) ?? "");
    if (address) element.setAttribute(attribute, address);
  };
  addEventListener("error", ({ target }) => fix(target, "src"), true);
  addEventListener("submit", ({ target }) => fix(target, "action"), true);
  addEventListener("click", ({ target }) => fix(target instanceof Element && target.closest("a"), "href"), true);
}
