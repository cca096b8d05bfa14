import { useState } from "react";
import { useMe } from "../../auth/me.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { Attachments } from "../../composer/attachments/Attachments.tsx";
import { takeBack } from "../../composer/drafts.ts";
import { stripEscapes } from "../../ui/text.ts";
import type { RowOf } from "../model.ts";

const SHORT_LINES = 14;
const SHORT_LENGTH = 1000;
const STEERING_NOTES = { on_its_way: "On its way to the agent…", taken: "Sent in mid-turn" };

export function MessageRow({ row: { message, sent, steering } }: { row: RowOf<"message"> }) {
  const chat = useOpenChat();
  const notes = [
    message.by.id !== useMe().id && message.by.name,
    !sent && "Not sent",
    steering && STEERING_NOTES[steering],
  ].filter(Boolean);
  const [isWhole, setWhole] = useState(false);
  const text = stripEscapes(message.text).trimEnd();
  const start = text.slice(0, SHORT_LENGTH).split("\n", SHORT_LINES).join("\n");
  return (
    <div className={sent && steering !== "on_its_way" ? "message" : "message undelivered"}>
      {text && <p>{isWhole || start === text ? text : `${start}…`}</p>}
      <Attachments attachments={message.attachments ?? []} />
      {(notes.length > 0 || start !== text) && (
        <div className="message-notes">
          {notes.join(" · ")}
          {start !== text && (
            <button type="button" className="text-button" onClick={() => setWhole(!isWhole)}>
              {isWhole ? "Show less" : "Show all"}
            </button>
          )}
          {!sent && chat.canSteer && (
            <button type="button" className="text-button" onClick={() => takeBack(chat.id, message)}>
              Use this text
            </button>
          )}
        </div>
      )}
    </div>
  );
}
