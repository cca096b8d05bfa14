import { hasSize, type ShowBoxes } from "./boxes.ts";
import { describe, labelOf, parentOf } from "./describe.ts";
import type { Post, Step } from "./protocol.ts";

/** These would swallow a click or act on it, so they are taken out of hit testing and found by their place. */
const INERT = "iframe, embed, object, video, audio, select, input, textarea, :disabled";
const RULES = `* { cursor: crosshair !important; -webkit-touch-callout: none !important }
  ${INERT} { pointer-events: none !important }`;
/** A finger that moves further is scrolling. */
const TAP_SLOP = 10;

const HIDDEN_EVENTS = `pointerdown pointerup pointermove pointerover pointerout pointerenter pointerleave pointercancel
  mousemove mouseover mouseout mouseenter mouseleave touchstart touchmove touchend touchcancel keyup`;
const CANCELLED_EVENTS = "mousedown mouseup click dblclick auxclick contextmenu dragstart selectstart keydown";

export function createPicker(post: Post, showBoxes: ShowBoxes) {
  let isOn = false;
  let selected: Element | undefined;
  /** What the selection was widened from, so that narrowing it goes back the same way. */
  let widenedFrom: Element[] = [];
  let press: PointerEvent | undefined;
  let pointed: Element | undefined;
  // A constructed sheet adds nothing to the document, and a content security policy has no say over it.
  let sheet: CSSStyleSheet | undefined;

  function select(element: Element | undefined) {
    if (!element || element === selected) return;
    selected = element;
    showBoxes(() => [element]);
    post({ type: "selected", label: labelOf(element) });
  }

  function pointAt(element: Element | undefined) {
    widenedFrom = [];
    select((pointed = element));
  }

  async function take(open: boolean) {
    if (isOn && selected) post({ type: "picked", element: await describe(selected), open });
  }

  function handle(event: Event) {
    if (event instanceof KeyboardEvent) {
      if (event.type === "keydown") post({ type: "key", key: event.key, altKey: event.altKey });
    } else if (event.type === "click") {
      if (press?.pointerType === "mouse") void take((event as MouseEvent).altKey);
    } else if (event instanceof PointerEvent) {
      if (event.type === "pointerdown") press = event;
      if (event.pointerType !== "mouse") {
        if (event.type === "pointerup" && press && distance(press, event) < TAP_SLOP) pointAt(elementAt(event));
      } else if (event.type === "pointermove" || event.type === "pointerdown") {
        // A nudge of the mouse does not undo what the arrow keys chose.
        const element = elementAt(event);
        if (element !== pointed) pointAt(element);
      }
    }
  }

  // Added before any of the page's own, which therefore never hear of these.
  function intercept(types: string, cancels: boolean) {
    const listener = (event: Event) => {
      if (!isOn || !event.isTrusted) return;
      event.stopImmediatePropagation();
      if (cancels) event.preventDefault();
      handle(event);
    };
    for (const type of types.split(/\s+/)) addEventListener(type, listener, { capture: true, passive: !cancels });
  }
  intercept(HIDDEN_EVENTS, false);
  intercept(CANCELLED_EVENTS, true);

  function turn(on: boolean) {
    if (on === isOn) return;
    [isOn, selected, pointed, press, widenedFrom] = [on, undefined, undefined, undefined, []];
    showBoxes(undefined);
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(RULES);
    const others = document.adoptedStyleSheets.filter((other) => other !== sheet);
    document.adoptedStyleSheets = on ? [...others, sheet] : others;
  }

  function neighbour(from: Element, step: Step) {
    if (step === "child") return widenedFrom.pop() ?? shownChildren(from)[0];
    const parent = from === document.body ? undefined : parentOf(from);
    if (!parent) return undefined;
    if (step === "parent") {
      widenedFrom.push(from);
      return parent;
    }
    widenedFrom = [];
    const siblings = shownChildren(parent);
    return siblings.at((siblings.indexOf(from) + (step === "next" ? 1 : -1)) % siblings.length);
  }

  function step(towards: Step) {
    if (!isOn) return;
    const next = selected?.isConnected ? neighbour(selected, towards) : outermostContent();
    if (towards !== "parent") next?.scrollIntoView({ block: "nearest" });
    select(next);
  }

  return { turn, step, take, isOn: () => isOn };
}

const distance = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.screenX - b.screenX, a.screenY - b.screenY);

const shownChildren = (element: Element) =>
  element instanceof SVGElement ? [] : [...(element.shadowRoot?.children ?? []), ...element.children].filter(hasSize);

/** Where the keyboard starts: past the wrappers that hold the whole page. */
function outermostContent() {
  let element: Element = document.body;
  for (let inside = shownChildren(element); inside[0]; inside = shownChildren(element)) {
    element = inside[0];
    if (inside.length > 1) break;
  }
  return element;
}

function elementAt(event: PointerEvent) {
  const hit = event.composedPath().find((node) => node instanceof Element);
  const isUnder = (element: Element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left <= event.clientX && event.clientX < right && top <= event.clientY && event.clientY < bottom;
  };
  const element = [...(hit?.querySelectorAll(INERT) ?? [])].findLast(isUnder) ?? hit;
  return element === document.documentElement ? document.body : (element?.closest("svg") ?? element);
}
