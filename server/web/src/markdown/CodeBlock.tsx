import { Fragment } from "react";
import { Highlighted } from "../highlight/Highlighted.tsx";
import { useHighlighted } from "../highlight/useHighlighted.ts";
import { CopyButton } from "./CopyButton.tsx";

export function CodeBlock({ text, language }: { text: string; language: string }) {
  const lines = useHighlighted(text, { language });
  return (
    <div className="code-block">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>
          {language
            ? lines.map((tokens, index) => (
                <Fragment key={index}>
                  {index > 0 && "\n"}
                  <Highlighted tokens={tokens} />
                </Fragment>
              ))
            : text}
        </code>
      </pre>
      <CopyButton label="Copy the code" text={text} />
    </div>
  );
}
