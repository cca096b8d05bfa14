import { AppWindow, File, FileCode, MessageSquareQuote, MousePointerClick, StickyNote } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../api/types.ts";
import { nameOf } from "../../files/tree.ts";
import { count, fileSize } from "../../ui/text.ts";

export interface Description {
  icon: ReactNode;
  name: string;
  /** Follows the name, more quietly. */
  detail?: string;
  /** All that the agent gets, where the name and the detail are not that. */
  content?: string;
  place?: { path: string; line?: number };
}

export function describe(attachment: Attachment): Description {
  switch (attachment.type) {
    case "upload":
      return { icon: <File />, name: attachment.name, detail: fileSize(attachment.size) };
    case "file":
      return { icon: <FileCode />, name: nameOf(attachment.path), place: { path: attachment.path } };
    case "element": {
      const { component, path, line, text, markup } = attachment;
      return {
        icon: <MousePointerClick />,
        name: component ?? `<${/^<([\w-]+)/.exec(markup)?.[1] ?? "element"}>`,
        detail: path ? [nameOf(path), line].filter(Boolean).join(":") : text,
        content: markup,
        place: path ? { path, line: line ?? undefined } : undefined,
      };
    }
    case "comment": {
      const { path, line, end_line: end, removed, quote, text } = attachment;
      return {
        icon: <MessageSquareQuote />,
        name: `${nameOf(path)}:${line}${end && end !== line ? `–${end}` : ""}`,
        detail: text,
        content: `${quote}\n\n${text}`,
        place: { path, line: removed ? undefined : line },
      };
    }
    case "page": {
      const { route, title, errors } = attachment;
      return {
        icon: <AppWindow />,
        name: `Page ${route}`,
        detail: errors.length > 0 ? count(errors.length, "error") : undefined,
        content: [title, route, ...errors].filter(Boolean).join("\n"),
      };
    }
    case "note":
      return { icon: <StickyNote />, name: attachment.title, content: attachment.text };
    default:
      attachment satisfies never;
      return { icon: <File />, name: "Attachment" };
  }
}
