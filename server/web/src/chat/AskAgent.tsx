import { ActionButton } from "../ui/ActionButton.tsx";
import { useOpenChat } from "./openChat.ts";
import { useSendOnce } from "./useSendOnce.ts";

/** A button that sends a prepared message. */
export function AskAgent({ prompt, onSent, children }: { prompt: string; onSent?: () => void; children: string }) {
  const chat = useOpenChat();
  const send = useSendOnce();

  async function ask() {
    await send({ text: prompt });
    onSent?.();
  }

  return chat.canSteer && <ActionButton action={ask}>{children}</ActionButton>;
}
