import { nameOfFile } from "../paths.ts";
import type { Framework } from "./frameworks.ts";

interface Component {
  type: { __file?: string; __name?: string; name?: string };
  parent: Component | null;
  vnode: VNode;
}

interface VNode {
  /** Whose template it is in. For what fills a slot, that is not the component around it. */
  ctx?: Component | null;
}

type Drawn = Element & { __vnode?: VNode; __vueParentComponent?: Component | null };

const nameOf = ({ type }: Component) => (type.__file ? nameOfFile(type.__file) : (type.name ?? type.__name ?? ""));

/** Vue records the file, but no line. */
export const vue: Framework = {
  knows: (element: Drawn) => Boolean(element.__vueParentComponent),

  *origins(element: Drawn, inner) {
    // Long stretches of static markup are inserted as strings, so it is `inner` that the template holds.
    let tag = inner.localName;
    for (let at = element.__vnode?.ctx ?? element.__vueParentComponent; at; at = at.vnode.ctx ?? at.parent) {
      if (at.type.__file) yield { path: at.type.__file, line: undefined, exact: false, tag, component: nameOf(at) };
      tag = nameOf(at);
    }
  },

  *components(element: Drawn) {
    for (let at = element.__vueParentComponent; at; at = at.parent) yield { name: nameOf(at), id: at };
  },
};
