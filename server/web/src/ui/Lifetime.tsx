import { Segmented } from "./Segmented.tsx";
import { count } from "./text.ts";
import "./labelled.css";

const DAY_SECONDS = 24 * 60 * 60;

export const inSeconds = (days: number) => days * DAY_SECONDS;

/** Such as "expires in 7 days". */
export function describeExpiry(at: number) {
  const hours = Math.round((at - Date.now()) / 3_600_000);
  if (hours < 1) return "expires within the hour";
  return `expires in ${hours < 24 ? count(hours, "hour") : count(Math.round(hours / 24), "day")}`;
}

/** Chooses for how many days something lasts. */
export function Lifetime({
  choices,
  days,
  onChange,
}: {
  choices: number[];
  days: number;
  onChange: (days: number) => void;
}) {
  const options = choices.map((value) => ({ value, text: count(value, "day") }));
  return (
    <div className="labelled">
      <span aria-hidden>Expires in</span>
      <Segmented label="Expires in" options={options} value={days} onChange={onChange} />
    </div>
  );
}
