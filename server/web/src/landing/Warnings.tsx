import { FileMinus, KeyRound, Settings2 } from "lucide-react";
import type { Warning } from "../api/types.ts";
import { useOpenChat } from "../chat/openChat.ts";
import { WithCode } from "../ui/WithCode.tsx";
import "./landing.css";

const KINDS = {
  secret: { name: "Possible secret", icon: <KeyRound className="tone-bad" /> },
  settings: { name: "Toyon’s settings", icon: <Settings2 className="tone-warn" /> },
  left_out: { name: "Left out", icon: <FileMinus className="tone-warn" /> },
};
const ORDER = Object.keys(KINDS);

/** `onLeave` is called as a file is opened. */
export function Warnings({ warnings, onLeave }: { warnings: Warning[]; onLeave?: () => void }) {
  const chat = useOpenChat();

  function open({ kind, path, line }: Warning) {
    onLeave?.();
    // Only Files can show a line, and Changes has nothing of what is left out.
    if (line || kind === "left_out") chat.openFile(path, line ?? undefined);
    else chat.show("changes", { path });
  }

  return (
    <ul className="warnings" aria-label="Warnings">
      {warnings
        .toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))
        .map((warning, index) => (
          <li key={index}>
            {KINDS[warning.kind].icon}
            <div>
              <span className="visually-hidden">{KINDS[warning.kind].name}: </span>
              <button type="button" className="text-button" onClick={() => open(warning)}>
                {warning.line ? `${warning.path}:${warning.line}` : warning.path}
              </button>{" "}
              <WithCode text={warning.text} />
            </div>
          </li>
        ))}
    </ul>
  );
}
