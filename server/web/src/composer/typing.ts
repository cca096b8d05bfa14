import type { KeyboardEvent } from "react";

// An on-screen keyboard has no Shift+Enter, and should not open unasked.
export const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

/** Safari ends a composition before the key that ends it, which then has only this code to show for it. */
const IME_KEY_CODE = 229;
export const isComposing = ({ nativeEvent }: KeyboardEvent) =>
  nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE;

export const isSendKey = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !isComposing(event) && (hasKeyboard() || event.metaKey || event.ctrlKey);
