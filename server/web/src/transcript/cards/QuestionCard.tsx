import { MessageCircleQuestion } from "lucide-react";
import { type FormEvent, useEffect, useId, useRef } from "react";
import type { Field, FieldValue } from "../../api/types.ts";
import { useOpenChat } from "../../chat/openChat.ts";
import { addToDraft } from "../../composer/drafts.ts";
import { Markdown } from "../../markdown/Markdown.tsx";
import { useAction } from "../../ui/useAction.ts";
import type { RowOf } from "../model.ts";
import { answerCard } from "../requests.ts";
import { CardFrame, type FrameProps } from "./CardFrame.tsx";
import { FieldInput, readField } from "./FieldInput.tsx";
import "./question.css";

const OTHER = /^other$/i;

export function QuestionCard({ card, ...frame }: FrameProps & { card: RowOf<"question"> }) {
  const chat = useOpenChat();
  const form = useId();
  const { run, pending, error } = useAction();

  // The card may close under somebody who is writing an answer.
  const unsent = useRef("");
  useEffect(() => {
    const typed = unsent;
    return () => void (typed.current && addToDraft(chat.id, { text: typed.current, attachments: [] }));
  }, [chat.id]);
  function noteTyping({ currentTarget }: FormEvent<HTMLFormElement>) {
    const data = new FormData(currentTarget);
    const texts = card.fields.flatMap((field, index) => (field.kind === "text" && readField(field, index, data)) || []);
    unsent.current = texts.join("\n");
  }

  const answer = (read: () => Record<string, FieldValue> | undefined) =>
    run(async () => {
      const [values, typed] = [read(), unsent.current];
      unsent.current = "";
      await answerCard(chat.id, { card: card.id, values }).catch((failure: unknown) => {
        unsent.current = typed;
        throw failure;
      });
    });
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    void answer(() => readValues(card.fields, data));
  }

  const buttons = (
    <>
      <button type="button" className="button" disabled={pending} onClick={() => answer(() => undefined)}>
        Skip
      </button>
      <button type="submit" form={form} className="button primary" disabled={pending}>
        Answer
      </button>
    </>
  );
  return (
    <CardFrame
      {...frame}
      icon={<MessageCircleQuestion />}
      title="The agent has a question"
      buttons={buttons}
      error={error}
    >
      <Markdown text={card.title} />
      <form id={form} className="question" noValidate onSubmit={submit} onChange={noteTyping}>
        {card.fields.map((field, index) => (
          <FieldInput
            key={field.name}
            field={field}
            index={index}
            disabled={!chat.canSteer}
            isOther={
              field.kind === "text" && OTHER.test(field.title ?? "") && Boolean(card.fields[index - 1]?.choices.length)
            }
          />
        ))}
      </form>
    </CardFrame>
  );
}

function readValues(fields: Field[], data: FormData): Record<string, FieldValue> {
  const entries = fields.flatMap((field, index) => {
    const value = readField(field, index, data);
    if (value === undefined && field.required) throw new Error(`“${field.title ?? field.name}” needs an answer.`);
    return value === undefined ? [] : [[field.name, value] as const];
  });
  return Object.fromEntries(entries);
}
