/**
 * A page that focuses a field as it loads would take the keys from somebody who is writing a message, each time that
 * the agent's edits reload it. So it may move the focus only while the person is using it.
 */
export function leaveFocusAlone() {
  // A tap does not always bring the focus along.
  let wasPressed = false;
  addEventListener("pointerdown", () => (wasPressed = true), true);
  addEventListener("blur", () => (wasPressed = false));

  const ifInUse = <T extends Function>(focus: T) =>
    new Proxy(focus, {
      apply: (original, self, args) =>
        void ((wasPressed || document.hasFocus()) && Reflect.apply(original, self, args)),
    });
  HTMLElement.prototype.focus = ifInUse(HTMLElement.prototype.focus);
  window.focus = ifInUse(window.focus);
}
