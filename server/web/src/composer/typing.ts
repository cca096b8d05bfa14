import type { KeyboardEvent } from "react";
import { hasKeyboard, isComposing } from "../ui/keys.ts";

/** An on-screen keyboard has no Shift+Enter. */
export const isSendKey = (event: KeyboardEvent) =>
  event.key === "Enter" &&
  !event.shiftKey &&
  !isComposing(event.nativeEvent) &&
  (hasKeyboard() || event.metaKey || event.ctrlKey);
