import "./diff.css";

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  if (added + removed === 0) return null;
  return (
    <span className="line-counts">
      {added > 0 && <span className="tone-good">+{added}</span>}
      {removed > 0 && <span className="tone-bad">−{removed}</span>}
    </span>
  );
}
