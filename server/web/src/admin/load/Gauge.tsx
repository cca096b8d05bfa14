export const MOST_READINGS = 100;
const NEARLY_FULL = 0.9;

interface Props {
  name: string;
  detail: string;
  /** Each from 0 to 1, the latest last. */
  readings: number[];
}

/** How full something is, over a chart of how full it has been. */
export function Gauge({ name, detail, readings }: Props) {
  const now = Math.min(readings.at(-1) ?? 0, 1);
  // A line takes two points.
  const levels = readings.length > 1 ? readings : [now, now];
  const line = levels.map((level, index) => `${index / (levels.length - 1)},${1 - Math.min(level, 1)}`).join(" ");
  return (
    <section className="gauge" aria-label={name}>
      <h2>{name}</h2>
      <strong>{Math.round(now * 100)}%</strong>
      <p className="hint">{detail}</p>
      <svg
        className={now < NEARLY_FULL ? "tone-active" : "tone-bad"}
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        aria-hidden
      >
        <polygon points={`0,1 ${line} 1,1`} />
        <polyline points={line} />
      </svg>
    </section>
  );
}
