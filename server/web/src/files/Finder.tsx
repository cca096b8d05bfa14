import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useId, useState } from "react";
import { isComposing } from "../ui/keys.ts";
import { useIsPhone } from "../ui/useIsPhone.ts";
import { useRowList } from "./useRowList.ts";
import "./finder.css";

interface Props<Result> {
  label: string;
  text: string;
  onText: (text: string) => void;
  results: Result[];
  render: (result: Result) => ReactNode;
  onChoose: (result: Result) => void;
  /** What to say under the field, such as that nothing was found. */
  status: ReactNode;
  /** Results take two lines. */
  isTall?: boolean;
  /** Go at the end of the field. */
  options?: ReactNode;
  ref?: Ref<HTMLInputElement>;
}

const ARROW_STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 };

/** A search field over a list of any length. The focus stays in the field. */
export function Finder<Result>({
  label,
  text,
  onText,
  results,
  render,
  onChoose,
  status,
  isTall,
  options,
  ref,
}: Props<Result>) {
  const id = useId();
  const isPhone = useIsPhone();
  const [wanted, setWanted] = useState(0);
  const active = Math.min(wanted, results.length - 1);
  const { scroller, totalHeight, drawn, scrollTo } = useRowList(
    results.length,
    isTall ? 48 : isPhone ? 40 : 28,
    active,
  );

  function moveTo(index: number) {
    setWanted(index);
    scrollTo(index);
  }

  function choose(index: number) {
    const result = results[index];
    setWanted(index);
    if (result !== undefined) onChoose(result);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = ARROW_STEPS[event.key];
    if (isComposing(event.nativeEvent) || results.length === 0 || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) moveTo(Math.min(Math.max(active + step, 0), results.length - 1));
    else choose(active);
  }

  return (
    <>
      <div className="finder-field">
        <Search />
        <input
          ref={ref}
          role="combobox"
          aria-label={label}
          aria-controls={id}
          aria-expanded={results.length > 0}
          aria-activedescendant={active >= 0 ? `${id}-${active}` : undefined}
          placeholder={label}
          autoCapitalize="off"
          autoComplete="off"
          autoCorrect="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => {
            onText(target.value);
            moveTo(0);
          }}
          onKeyDown={onKeyDown}
        />
        {options}
      </div>
      <output className="finder-status">{status}</output>
      <div
        ref={scroller}
        id={id}
        role="listbox"
        aria-label="Results"
        className="scroller row-list"
        hidden={results.length === 0}
      >
        <div style={{ height: totalHeight }} />
        {drawn.map(({ index, style }) => (
          // oxlint-disable-next-line jsx-a11y/click-events-have-key-events -- the field takes the keys
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            aria-posinset={index + 1}
            aria-setsize={results.length}
            style={style}
            onClick={() => choose(index)}
          >
            {render(results[index] as Result)}
          </div>
        ))}
      </div>
    </>
  );
}
