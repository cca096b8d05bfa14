import "./pairing.css";

/** What both screens of a pairing show, for the person to compare. */
export function Words({ words }: { words: string }) {
  return (
    <output className="pairing-words" aria-label="Words">
      {words}
    </output>
  );
}
