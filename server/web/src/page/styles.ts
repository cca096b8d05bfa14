// Reads style sheets. The app uses it too, on a file's text.

export interface Rule {
  /** With those of the rules that it is nested in. */
  selector: string;
  declarations: string;
}

/** A rule for `:hover` or `::before` is about its element even while that does not apply. */
const STATES = /::[\w-]+(\([^)]*\))?|(?<!\\|:not\():(hover|active|focus(-visible|-within)?|visited|before|after)\b/g;

export function* rulesIn(list: CSSRuleList, outer?: string): Generator<Rule> {
  for (const rule of list) {
    let selector = outer;
    if (rule instanceof CSSStyleRule) {
      selector = rule.selectorText.replace(STATES, "");
      if (outer) selector = selector.replaceAll("&", `:is(${outer})`);
    }
    if (selector && "style" in rule) yield { selector, declarations: (rule.style as CSSStyleDeclaration).cssText };
    if ("cssRules" in rule && !(rule instanceof CSSKeyframesRule))
      yield* rulesIn(rule.cssRules as CSSRuleList, selector);
  }
}

/** Those that a script may read, with the file that each came from. */
export function* pageSheets(
  sheets: Iterable<CSSStyleSheet> = [...document.styleSheets, ...document.adoptedStyleSheets],
): Generator<{ path: string; rules: CSSRuleList }> {
  for (const sheet of sheets) {
    try {
      const viteId = sheet.ownerNode instanceof HTMLElement ? sheet.ownerNode.dataset.viteDevId : undefined;
      const path = viteId?.split("?")[0] ?? (sheet.href ? decodeURI(new URL(sheet.href).pathname) : "");
      yield { path, rules: sheet.cssRules };
      yield* pageSheets(
        [...sheet.cssRules].flatMap((rule) => (rule instanceof CSSImportRule && rule.styleSheet) || []),
      );
    } catch {
      // It is from another origin.
    }
  }
}

export function matching(selector: string): Element[] {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    // All that there was to it was a state.
    return [];
  }
}
