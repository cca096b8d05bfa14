// Runs first in every page of a preview. The page was built for `localhost`, and is being shown somewhere else.
import { keepCookiesApart } from "./cookies.ts";
import { isFramedBy, serve } from "./framed.ts";
import { reroute } from "./reroute.ts";

const tag = document.currentScript;
const RAN = Symbol.for("toyon.page");

if (tag && !(RAN in window)) {
  Object.defineProperty(window, RAN, { value: true });
  const { app, port = "", cookies } = tag.dataset;
  if (app && isFramedBy(app)) serve(app, port);
  reroute(port);
  if (cookies) keepCookiesApart(cookies);
}
// Frameworks that hydrate the whole document expect only their own tags.
tag?.remove();
