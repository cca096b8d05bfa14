import { CopyButton } from "../markdown/CopyButton.tsx";
import "./copyable.css";

/** A command or a key, with a button that copies it. */
export function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div className="copyable">
      <code>{text}</code>
      <CopyButton label={label} text={text} />
    </div>
  );
}
