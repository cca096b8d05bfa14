// What the app and the script in a preview say to each other.

/** Where a framework says that an element is written. */
export interface Origin {
  /** Absolute in the container, or from the dev server's root. Empty if only the component is known. */
  path: string;
  line: number | undefined;
  /** Otherwise `line` is a hint, which an edit or a compiler may have moved. */
  exact: boolean;
  /** As it is written there. For what a library draws, the library's component. */
  tag: string;
  /** The component in which it is written. */
  component: string | undefined;
}

/** What an element's source would say, if nothing in it were computed. */
export interface Looks {
  tag: string;
  attributes: [name: string, value: string][];
  /** Its own, without its children's. */
  text: string;
}

export interface Picked {
  origin: Origin | undefined;
  looks: Looks;
  /** Nearest first. */
  ancestors: Looks[];
  /** Among the siblings that have its tag: which it is, from 0, and how many they are. */
  place: [index: number, of: number];
  text: string;
  markup: string;
}

/** In the page's CSS pixels, from the corner of its viewport. */
export type Box = [x: number, y: number, width: number, height: number];

export interface ComponentName {
  name: string;
  /** Given if other components have the same name. */
  path?: string;
}

export type Subject =
  | { kind: "file"; path: string; selectors?: string[] }
  | { kind: "token"; name: string }
  | ({ kind: "component" } & ComponentName);

export type Step = "parent" | "child" | "next" | "previous";

export type ToPage =
  | { type: "greet" }
  | { type: "go"; route: string }
  | { type: "pick"; on: boolean }
  | { type: "step"; step: Step }
  | { type: "take"; open: boolean }
  | { type: "outline"; subject: Subject | undefined; reveal: boolean }
  | { type: "survey"; tokens: string[]; components: ComponentName[] };

export type FromPage =
  /** A new document. */
  | { type: "hello" }
  | { type: "at"; route: string }
  /** The next route follows this one, and does not replace it. Another site has no `route`. */
  | { type: "pushing"; route: string | undefined }
  | { type: "traverse"; by: number }
  | { type: "title"; title: string }
  | { type: "error"; text: string }
  | { type: "updated" }
  | { type: "selected"; label: string }
  | { type: "picked"; element: Picked; open: boolean }
  | { type: "key"; key: string; altKey: boolean }
  /** Those in view, of `total`. */
  | { type: "boxes"; boxes: Box[]; total: number }
  | { type: "unboxed" }
  /** The value of each token and the number of each component, in the order asked. */
  | { type: "surveyed"; values: string[]; counts: number[] };

export type Post = (message: FromPage) => void;

export const LIMITS = { route: 2000, name: 200, text: 500, markup: 2000, error: 1500, errors: 20, boxes: 200 };
