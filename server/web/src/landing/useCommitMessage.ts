import { useEffect, useState } from "react";
import { createStore, type Store } from "../ui/store.ts";

/** Undefined until the person changes the suggested one. */
export type CommitMessage = Store<string | undefined>;

/** It lasts through another look at the changes, and through a landing that fails, but is not for the next landing. */
export function useCommitMessage(landedSeq: number): CommitMessage {
  const [message] = useState(() => createStore<string | undefined>(undefined));
  useEffect(() => message.set(undefined), [message, landedSeq]);
  return message;
}
