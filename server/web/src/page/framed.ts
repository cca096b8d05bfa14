import { trackBoxes } from "./boxes.ts";
import { watchErrors } from "./errors.ts";
import { leaveFocusAlone } from "./focus.ts";
import { rememberModules } from "./frameworks/modules.ts";
import { takeOverHistory } from "./history.ts";
import { createPicker } from "./picker.ts";
import { LIMITS, type Post, type ToPage } from "./protocol.ts";
import { elementsOf, survey } from "./subjects.ts";

/** Only the app and the preview's own pages may frame a preview, so a parent of another origin is the app. */
export function isFramedBy(app: string) {
  if (parent === window || frameElement) return false;
  // A referrer policy can hide the ancestor, and some browsers never tell.
  return [app, "null", undefined].includes(location.ancestorOrigins?.[0]);
}

/** Tells the app what happens in the page, and does what it asks. */
export function serve(app: string, shownPort: string) {
  // A page may declare a global of this name.
  const appWindow = parent;
  const post: Post = (message) => appWindow.postMessage(message, app);
  post({ type: "hello" });

  rememberModules();
  watchErrors(post, shownPort);
  const navigator = takeOverHistory(post);
  const showBoxes = trackBoxes(post);
  const picker = createPicker(post, showBoxes);
  // After the picker, whose presses are not for the page.
  leaveFocusAlone();
  const tellTitle = watchTitle(post);

  async function obey(message: ToPage) {
    switch (message.type) {
      case "greet":
        navigator.tellRoute();
        return tellTitle();
      case "go":
        return navigator.go(message.route);
      case "pick":
        return picker.turn(message.on);
      case "step":
        return picker.step(message.step);
      case "take":
        return picker.take(message.open);
      case "outline": {
        const { subject, reveal } = message;
        return picker.isOn() || showBoxes(subject && (() => elementsOf(subject)), reveal);
      }
      case "survey":
        return post({ type: "surveyed", ...(await survey(message.tokens, message.components)) });
    }
  }

  const onMessage = (event: MessageEvent<ToPage>) => {
    if (event.source !== appWindow || event.origin !== app) return;
    event.stopImmediatePropagation();
    void obey(event.data);
  };
  addEventListener("message", onMessage, true);
}

function watchTitle(post: Post) {
  let told: string;
  const tell = () => post({ type: "title", title: (told = document.title).slice(0, LIMITS.name) });
  const observer = new MutationObserver(() => document.title !== told && tell());
  addEventListener("DOMContentLoaded", () => {
    tell();
    if (document.head) observer.observe(document.head, { subtree: true, childList: true, characterData: true });
  });
  return tell;
}
