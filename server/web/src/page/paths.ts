const TREE = "/workspace/";

/** `reported` is absolute in the container, or from the root of a dev server, which may be any folder of the tree. */
export function isSameFile(reported: string, path: string) {
  if (reported.startsWith(TREE)) return reported === TREE + path;
  return `/${path}`.endsWith(`/${reported.replace(/^\.?\//, "")}`);
}

/** Paths in `text` as the agent and the person know them. */
export const fromTree = (text: string) => text.replaceAll(TREE, "");

/** The name of the component that has this file to itself. */
export const nameOfFile = (path: string) => path.replace(/^.*\/|\.\w+$/g, "");

/** Whether a static server would answer this route with this file. */
export function isPageOf(route: string, path: string) {
  const asked = route.replace(/[?#].*/, "");
  return [asked, `${asked}.html`, `${asked.replace(/\/$/, "")}/index.html`].some((file) => isSameFile(file, path));
}
