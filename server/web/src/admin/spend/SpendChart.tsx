import { useState } from "react";
import { roundUp, type Stack } from "./stacks.ts";

const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (stack: Stack | undefined) => stack && DAY.format(new Date(stack.day));

interface Props {
  stacks: Stack[];
  /** What each colour stands for. */
  legend: string[];
  /** The least that the top of the chart stands for. */
  floor: number;
  format: (amount: number) => string;
}

/** A bar for each day. An unseen slider lies over them, so that keys, fingers and screen readers can pick one. */
export function SpendChart({ stacks, legend, floor, format }: Props) {
  const [picked, pick] = useState<number>();
  const last = stacks.length - 1;
  const place = Math.min(picked ?? last, last);
  const top = roundUp(Math.max(floor, ...stacks.map(({ total }) => total)));
  const day = stacks[place];
  const heading = `${dayName(day)}: ${format(day?.total ?? 0)}`;
  const parts = day?.parts.flatMap((amount, colour) => (amount > 0 ? `${legend[colour]} ${format(amount)}` : [])) ?? [];
  return (
    <figure className="spend-chart">
      <figcaption className="truncate">
        <strong>{heading}</strong> <span className="hint">{parts.join(" · ")}</span>
      </figcaption>
      <div className="spend-scale hint" aria-hidden>
        {[top, top / 2, 0].map((amount) => (
          <span key={amount}>{format(amount)}</span>
        ))}
      </div>
      <div className="spend-plot">
        <svg viewBox={`0 0 ${stacks.length} 1`} preserveAspectRatio="none" aria-hidden>
          <rect className="picked" x={place} width={1} height={1} />
          <path d={[0, 0.5, 1].map((y) => `M0 ${y}H${stacks.length}`).join("")} />
          {stacks.map((stack, x) => (
            <Bar key={stack.day} x={x} heights={stack.parts.map((amount) => amount / top)} />
          ))}
        </svg>
        <input
          type="range"
          aria-label="Day"
          aria-valuetext={[heading, ...parts].join(", ")}
          max={last}
          value={place}
          onChange={({ target }) => pick(target.valueAsNumber)}
          onPointerMove={({ currentTarget, clientX }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            pick(Math.max(0, Math.floor(((clientX - left) / width) * stacks.length)));
          }}
        />
      </div>
      <div className="spend-days hint" aria-hidden>
        {[0, Math.round(last / 2), last].map((index) => (
          <span key={index}>{dayName(stacks[index])}</span>
        ))}
      </div>
    </figure>
  );
}

function Bar({ x, heights }: { x: number; heights: number[] }) {
  return heights.map((height, colour) => {
    const reached = heights.slice(0, colour + 1).reduce((sum, each) => sum + each);
    return (
      height > 0 && <rect key={colour} data-colour={colour} x={x + 0.15} y={1 - reached} width={0.7} height={height} />
    );
  });
}
