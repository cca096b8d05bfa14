import type { ProposedChat } from "../api/types.ts";

/** Ticking a chat ticks those that it comes after, and unticking one unticks those that come after it. */
export function toggleTick(chats: ProposedChat[], ticked: number[], place: number): number[] {
  const withEarlier = (at: number): number[] => {
    const before = chats[at]?.after_proposed;
    return before != null && before < at ? [...withEarlier(before), at] : [at];
  };
  return ticked.includes(place)
    ? ticked.filter((each) => !withEarlier(each).includes(place))
    : [...new Set([...ticked, ...withEarlier(place)])];
}
