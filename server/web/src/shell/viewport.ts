/** Anything lower is a browser's toolbar. */
const LOWEST_KEYBOARD = 120;

/** iOS lays its keyboard over the page, and scrolls the page under it. This fits the app to the part left in view. */
export function followKeyboard() {
  const root = document.documentElement;
  const view = window.visualViewport;
  if (!view) return;

  const fit = () => {
    // Zooming in shrinks the view too.
    const isUp = view.scale < 1.01 && root.clientHeight - view.height > LOWEST_KEYBOARD;
    const lengths = {
      "--viewport-height": view.height,
      "--viewport-top": view.offsetTop,
      "--keyboard": root.clientHeight - view.height - view.offsetTop,
      "--safe-bottom": 0,
    };
    for (const [name, length] of Object.entries(lengths)) root.style.setProperty(name, isUp ? `${length}px` : null);
    const hasRisen = isUp && !root.hasAttribute("data-keyboard");
    root.toggleAttribute("data-keyboard", isUp);
    if (hasRisen) document.activeElement?.scrollIntoView({ block: "nearest" });
  };
  view.addEventListener("resize", fit);
  view.addEventListener("scroll", fit);
}
