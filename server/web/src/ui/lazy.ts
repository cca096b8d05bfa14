import { type FunctionComponent, lazy } from "react";

/** `React.lazy`, for a named export. It needs a `<Boundary>` above it. */
export function lazily<Name extends string, Module extends Record<Name, unknown>>(
  name: Name,
  load: () => Promise<Module>,
) {
  return lazy(async () => ({ default: (await load())[name] as FunctionComponent })) as Module[Name];
}
