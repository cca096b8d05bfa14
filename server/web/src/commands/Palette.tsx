import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useState } from "react";
import { Kbd } from "../ui/Kbd.tsx";
import { isComposing, isPressed } from "../ui/keys.ts";
import { Modal } from "../ui/Modal.tsx";
import { closeOnBack } from "../ui/overlays.ts";
import { Problem } from "../ui/Problem.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { createStore, useStore } from "../ui/store.ts";
import { attempt } from "../ui/toast.tsx";
import { type Choice, useChoices } from "./useChoices.tsx";
import { useCommands } from "./useCommands.ts";
import "./commands.css";

export const PALETTE_SHORTCUT = "Mod+K";

const isOpen = createStore(false);
const close = () => isOpen.set(false);
export const openPalette = () => isOpen.set(true);

/** Not loaded on demand: keys typed while it loaded would be taken for shortcuts. */
export function Palette() {
  useCommands([
    { id: "palette", title: "Search and commands", shortcut: PALETTE_SHORTCUT, run: openPalette },
    { id: "search", title: "Search", shortcut: "/", run: openPalette },
  ]);
  return useStore(isOpen) && <OpenPalette />;
}

function OpenPalette() {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState<string>();
  const { sections, pending, error } = useChoices(text.trim());
  const choices = sections.flatMap((section) => section.choices);
  const index = Math.max(
    choices.findIndex(({ id }) => id === chosen),
    0,
  );
  useEffect(() => closeOnBack(() => close()), []);

  function run(choice: Choice | undefined, within: Element) {
    if (!choice) return;
    // At once, so that the command can move the focus.
    within.closest("dialog")?.close();
    close();
    void attempt(choice.run);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const next = (index + step + choices.length) % choices.length;
      setChosen(choices[next]?.id);
      document.getElementById(`choice-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") run(choices[index], event.currentTarget);
    else if (isPressed(PALETTE_SHORTCUT, event.nativeEvent)) close();
    else return;
    event.preventDefault();
  }

  const option = (choice: Choice) => (
    <button
      key={choice.id}
      id={`choice-${choices.indexOf(choice)}`}
      type="button"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- an <option> holds only text
      role="option"
      tabIndex={-1}
      aria-selected={choice === choices[index]}
      onPointerMove={() => setChosen(choice.id)}
      onClick={({ currentTarget }) => run(choice, currentTarget)}
    >
      {choice.icon}
      <span className="truncate">{choice.title}</span>
      {choice.note && <span className="choice-note truncate">{choice.note}</span>}
      {choice.shortcut && <Kbd shortcut={choice.shortcut} />}
      {choice.excerpt && <span className="choice-excerpt truncate">{choice.excerpt}</span>}
    </button>
  );

  return (
    <Modal className="palette sheet" aria-label="Search and commands" onClose={close} light>
      <div className="palette-input">
        {pending ? <Spinner /> : <Search />}
        <input
          role="combobox"
          aria-label="Search and commands"
          aria-expanded={choices.length > 0}
          aria-controls="choices"
          aria-activedescendant={choices.length > 0 ? `choice-${index}` : undefined}
          placeholder="Search chats, files and commands"
          autoCapitalize="off"
          autoComplete="off"
          enterKeyHint="go"
          spellCheck={false}
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setChosen(undefined);
          }}
          onKeyDown={onKeyDown}
        />
        <button type="button" className="button quiet phone-only" onClick={close}>
          Close
        </button>
      </div>
      <div className="palette-results">
        {/* oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- a <select> holds only text */}
        <div key={text} id="choices" role="listbox" aria-label="Results" hidden={choices.length === 0}>
          {sections.map(
            (section) =>
              section.choices.length > 0 && (
                // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- as above
                <div key={section.name} role="group" aria-label={section.name}>
                  <p aria-hidden>{section.name}</p>
                  {section.choices.map(option)}
                </div>
              ),
          )}
        </div>
        <output>{choices.length === 0 && !error && (pending ? "Searching…" : "Nothing matches")}</output>
        <Problem error={error} />
      </div>
    </Modal>
  );
}
