import { useEffect, useRef, useState } from "react";
import { useOpenChat } from "../../chat/openChat.ts";
import { attachToDraft } from "../../composer/drafts.ts";
import type { Picked, Step } from "../../page/protocol.ts";
import { toast, toastError } from "../../ui/toast.tsx";
import { useIsPhone } from "../../ui/useIsPhone.ts";
import { useOverlay } from "../../ui/useOverlay.ts";
import { useLink, usePage, usePageMessages } from "../link.ts";
import { locate } from "./locate.ts";

const STEPS = new Map<string, Step>([
  ["ArrowUp", "parent"],
  ["ArrowDown", "child"],
  ["ArrowLeft", "previous"],
  ["ArrowRight", "next"],
]);

export type Picking = ReturnType<typeof usePicking>;

/** `uncover` brings the chat back into view. */
export function usePicking(shown: boolean, uncover: () => void) {
  const chat = useOpenChat();
  const link = useLink();
  const isPhone = useIsPhone();
  const { content, open, close } = useOverlay<true>();
  const [label, setLabel] = useState("");
  const isConnected = usePage("isConnected");
  const isOn = Boolean(content);
  if (isOn && !(shown && isConnected)) close();

  /** One pick for each time that the person asked to pick, however fast the page posts them. */
  const isAwaited = useRef(false);
  useEffect(() => {
    isAwaited.current = isOn;
    link.send({ type: "pick", on: isOn });
  }, [isOn, link]);

  async function finish(element: Picked, opens: boolean) {
    const place = await locate(chat.id, element, link.route()).catch((error: unknown) => {
      // The text and the markup are still worth having.
      if (opens) throw error;
    });
    if (opens) {
      if (place) return chat.openFile(place.path, place.line);
      return toast("Its source could not be told for certain. Try an element around it.");
    }
    const { text, markup, origin } = element;
    attachToDraft(chat.id, { type: "element", component: origin?.component, ...place, text, markup });
    uncover();
    if (isPhone) chat.showTranscript();
    else requestAnimationFrame(() => document.querySelector<HTMLElement>("#chat-panel [aria-label=Message]")?.focus());
  }

  const take = (opens: boolean) => link.send({ type: "take", open: opens });
  const step = (towards: Step) => link.send({ type: "step", step: towards });

  /** Returns whether the key is one of the picker's. */
  function press({ key, altKey }: { key: string; altKey: boolean }) {
    const towards = STEPS.get(key);
    if (towards) step(towards);
    else if (key === "Enter") take(altKey);
    else if (key === "Escape") close();
    else return false;
    return true;
  }

  usePageMessages((message) => {
    if (!isAwaited.current) return;
    if (message.type === "selected") setLabel(message.label);
    if (message.type === "key") press(message);
    if (message.type === "hello") {
      setLabel("");
      link.send({ type: "pick", on: true });
    }
    if (message.type === "picked") {
      isAwaited.current = false;
      close();
      finish(message.element, message.open || !chat.canSteer).catch(toastError);
    }
  });

  function toggle() {
    setLabel("");
    if (isOn) close();
    else open(true);
  }

  return { isOn, toggle, label, step, take, press };
}
