import { type ReactNode, useEffect, useRef } from "react";

export interface Command {
  id: string;
  title: string;
  icon?: ReactNode;
  /** As ui/keys.ts writes them. One without Mod works only outside text fields. */
  shortcut?: string;
  /** If it throws or rejects, a toast says why. */
  run: () => unknown;
}

type Offered = (Command | false | undefined)[];

const sources = new Set<{ current: Offered }>();

/** Puts commands in the palette, and makes their shortcuts work, while mounted. The list needs no memoising. */
export function useCommands(commands: Offered) {
  const source = useRef(commands);
  useEffect(() => {
    source.current = commands;
  });
  useEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, []);
}

/** Those of what was mounted last come first, since it is the most particular. */
export const currentCommands = (): Command[] =>
  [...sources]
    .reverse()
    .flatMap(({ current }) => current.filter((command) => command !== false && command !== undefined));
