import { openSearchPanel } from "@codemirror/search";
import { Compartment, EditorState, StateEffect, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { fileText, openText, replaceText } from "./lineEnds.ts";
import { loadLanguage, setup } from "./setup.ts";

export interface EditorHandle {
  find: () => void;
}

interface Props {
  path: string;
  /** Exactly as it would be saved. */
  text: string;
  line: number | undefined;
  isReadOnly: boolean;
  onChange: (text: string) => void;
  ref: Ref<EditorHandle>;
}

const access = new Compartment();

export function Editor({ path, text, line, isReadOnly, onChange, ref }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  /** What the editor holds, to tell its own changes from those that come from outside. */
  const held = useRef(text);
  const report = useEffectEvent(onChange);
  useImperativeHandle(ref, () => ({ find: () => view.current && openSearchPanel(view.current) }), []);

  useLayoutEffect(() => {
    const { doc, lineEnds } = openText(held.current);
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (!docChanged || transactions.every((each) => each.annotation(Transaction.remote))) return;
      held.current = fileText(state);
      report(held.current);
    });
    const extensions = [lineEnds, setup(path, held.current), access.of([]), listener];
    const editor = (view.current = new EditorView({ parent: parent.current ?? undefined, doc, extensions }));
    loadLanguage(path).then(
      (language) => language && editor.dispatch({ effects: StateEffect.appendConfig.of(language) }),
      // Plain text will do when a grammar cannot be fetched.
      () => {},
    );
    return () => editor.destroy();
  }, [path]);

  useLayoutEffect(() => {
    if (text === held.current) return;
    held.current = text;
    view.current?.dispatch(replaceText(view.current.state, text));
  }, [text]);

  useLayoutEffect(() => {
    view.current?.dispatch({
      effects: access.reconfigure([EditorState.readOnly.of(isReadOnly), EditorView.editable.of(!isReadOnly)]),
    });
  }, [isReadOnly]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !line) return;
    const { doc } = editor.state;
    const { from } = doc.line(Math.min(Math.max(Math.floor(line), 1), doc.lines));
    editor.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }, [line]);

  return <div ref={parent} className="editor" />;
}
