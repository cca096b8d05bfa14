import type { ComponentProps } from "react";

export const UNREMEMBERED = {
  autoComplete: "off",
  autoCapitalize: "off",
  autoCorrect: "off",
  spellCheck: false,
  "data-1p-ignore": true,
  "data-bwignore": true,
  "data-lpignore": true,
};

/** Browsers offer to save and fill a `password` field whatever it says, so this is a text field that CSS masks. */
export const SecretField = (props: ComponentProps<"input">) => (
  <input {...UNREMEMBERED} className="field secret" {...props} />
);
