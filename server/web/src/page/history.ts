import type { Post } from "./protocol.ts";

/** The part of the Navigation API that is used here. */
interface NavigateEvent extends Event {
  navigationType: string;
  destination: { url: string };
  formData: FormData | null;
  downloadRequest: string | null;
}

const MAX_LEFT = 100;

const route = ({ pathname, search, hash }: URL | Location = location) => pathname + search + hash;

/**
 * A frame shares its history with the app, whose Back would have to walk through every page seen here. So each push
 * becomes a replacement, and the app keeps the list of routes.
 */
export function takeOverHistory(post: Post) {
  const { replaceState } = History.prototype;
  /** The routes that this document has shown, which it can show again without a load. */
  const left = new Map<string, { state: unknown; scroll: [number, number] }>();
  let told: string;

  const tellRoute = () => post({ type: "at", route: (told = route()) });
  const tellIfMoved = () => route() !== told && tellRoute();
  function leave() {
    left.delete(route());
    left.set(route(), { state: history.state, scroll: [scrollX, scrollY] });
    if (left.size > MAX_LEFT) left.delete(left.keys().next().value ?? "");
  }
  function announcePush(url: string | URL) {
    const to = URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI) : location;
    if (to.href === location.href) return;
    leave();
    post({ type: "pushing", route: to.origin === location.origin ? route(to) : undefined });
  }

  History.prototype.replaceState = function (...args) {
    replaceState.apply(this, args);
    tellIfMoved();
  };
  History.prototype.pushState = function (...args) {
    if (args[2]) announcePush(args[2]);
    replaceState.apply(this, args);
    tellIfMoved();
  };
  History.prototype.go = (by) => (by ? post({ type: "traverse", by }) : location.reload());
  History.prototype.back = () => post({ type: "traverse", by: -1 });
  History.prototype.forward = () => post({ type: "traverse", by: 1 });
  addEventListener("popstate", tellIfMoved);
  addEventListener("hashchange", tellIfMoved);
  replaceLoads(announcePush);
  tellRoute();

  function go(to: string) {
    const [known, oldURL, oldHash] = [left.get(to), location.href, location.hash];
    const newURL = location.origin + to;
    leave();
    if (!known) return location.replace(newURL);
    replaceState.call(history, known.state, "", newURL);
    dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    if (location.hash !== oldHash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL }));
    if (history.scrollRestoration === "auto") requestAnimationFrame(() => scrollTo(...known.scroll));
  }

  return { go, tellRoute };
}

function replaceLoads(announcePush: (url: string) => void) {
  function replace(event: Event, url: string) {
    event.preventDefault();
    announcePush(url);
    location.replace(url);
  }

  const { navigation } = window as { navigation?: EventTarget };
  if (navigation) {
    return navigation.addEventListener("navigate", (plain) => {
      const event = plain as NavigateEvent;
      if (event.navigationType !== "push" || event.downloadRequest !== null) return;
      // A form's body cannot be sent again.
      if (event.formData || !event.cancelable) return announcePush(event.destination.url);
      event.stopImmediatePropagation();
      replace(event, event.destination.url);
    });
  }

  function followLink(event: MouseEvent) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || !link) return;
    const isHere = ["", "_self"].includes(link.target) && !link.hasAttribute("download");
    if (isHere && link.protocol.startsWith("http")) replace(event, link.href);
  }
  // Added anew for each click, so that it runs after the page's router.
  const listenLast = () => {
    removeEventListener("click", followLink);
    addEventListener("click", followLink);
  };
  addEventListener("click", listenLast, true);
}
