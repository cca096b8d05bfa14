/** The server's messages put commands in `backticks`. */
export function WithCode({ text }: { text: string }) {
  return (
    <span>
      {text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}
    </span>
  );
}
