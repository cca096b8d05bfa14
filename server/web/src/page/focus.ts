const AFTER_PRESS_MS = 1000;

/**
 * A page that focuses a field as it loads would take the keys from somebody who is writing a message, each time that
 * the agent's edits reload it. So it may move the focus only while the person is using it.
 */
export function leaveFocusAlone() {
  // A tap does not always bring the focus along.
  let pressedAt = -Infinity;
  addEventListener("pointerup", () => (pressedAt = performance.now()), true);
  const isInUse = () => document.hasFocus() || performance.now() - pressedAt < AFTER_PRESS_MS;

  const ifInUse = <T extends Function>(focus: T) =>
    new Proxy(focus, {
      apply: (original, self, args) => void (isInUse() && Reflect.apply(original, self, args)),
    });
  HTMLElement.prototype.focus = ifInUse(HTMLElement.prototype.focus);
  window.focus = ifInUse(window.focus);
}
