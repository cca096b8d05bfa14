import { toast } from "../ui/toast.tsx";

const NEARLY_FULL = 80;

/** How full the model's context is. A press gives the figures, since a phone shows no tooltip. */
export function ContextMeter({ used, size }: { used: number; size: number }) {
  if (size === 0) return null;
  const percent = Math.min(100, Math.round((100 * used) / size));
  const text = `Context ${percent}% full: ${used.toLocaleString("en")} of ${size.toLocaleString("en")} tokens`;
  return (
    <button
      type="button"
      className="context-meter"
      data-full={percent >= NEARLY_FULL || undefined}
      aria-label={text}
      title={text}
      onClick={() => toast(text)}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      <span>{percent}%</span>
    </button>
  );
}
