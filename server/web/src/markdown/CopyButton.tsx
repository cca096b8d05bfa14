import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { copyText } from "../ui/clipboard.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { attempt } from "../ui/toast.tsx";

const CONFIRM_MS = 1500;

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await copyText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  }
  return (
    <IconButton label={copied ? "Copied" : label} icon={copied ? <Check /> : <Copy />} onClick={() => attempt(copy)} />
  );
}
