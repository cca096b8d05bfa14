import { type Box, LIMITS, type Post } from "./protocol.ts";

/** The page may draw more, or a hot update replace what it drew. */
const FIND_AGAIN_MS = 1000;

export type ShowBoxes = (find: (() => Element[] | Promise<Element[]>) | undefined, reveal?: boolean) => void;

/** Keeps the app told where some elements are. The app draws the outlines, so the page's document is left alone. */
export function trackBoxes(post: Post): ShowBoxes {
  let stop = () => {};

  return (find, reveal) => {
    stop();
    if (!find) return post({ type: "unboxed" });
    let elements: Element[] | undefined;
    let [isWanted, told, frame, timer] = [true, "", 0, 0];

    const look = async () => {
      const start = performance.now();
      const found = (await find()).filter(hasSize);
      if (!isWanted) return;
      if (reveal && !elements && !found.some((element) => isInView(boxOf(element)))) {
        found[0]?.scrollIntoView({ block: "center", behavior: "instant" });
      }
      elements = found;
      measure();
      timer = window.setTimeout(look, Math.max(FIND_AGAIN_MS, (performance.now() - start) * 10));
    };
    const measure = () => {
      const boxes = (elements ?? []).map(boxOf).filter(isInView).slice(0, LIMITS.boxes);
      const total = elements?.length ?? 0;
      const now = `${total} ${boxes}`;
      if (now !== told) post({ type: "boxes", boxes, total });
      told = now;
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(measure);
    };
    stop = () => {
      isWanted = false;
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
    void look();
  };
}

function boxOf(element: Element): Box {
  let rectangle = element.getBoundingClientRect();
  // With `display: contents`, only what it holds has a place.
  if (rectangle.width + rectangle.height === 0) {
    const contents = new Range();
    contents.selectNodeContents(element);
    rectangle = contents.getBoundingClientRect();
  }
  return [rectangle.x, rectangle.y, rectangle.width, rectangle.height];
}

export function hasSize(element: Element) {
  const [, , width, height] = boxOf(element);
  return width > 0 && height > 0;
}

const isInView = ([x, y, width, height]: Box) => x + width > 0 && y + height > 0 && x < innerWidth && y < innerHeight;
