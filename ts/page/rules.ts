// Going through the rules of a style sheet.

/**
 * Whether a test holds for each rule, with those that are imported or lie in another. The selector of a nested rule is
 * only a part of one. It throws at a sheet from another origin.
 */
export function everyRule(
  rules: CSSRuleList,
  holds: (rule: CSSRule, isNested: boolean) => boolean,
  isNested = false,
): boolean {
  for (const rule of rules) {
    if (!holds(rule, isNested)) return false;
    const inner = rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : (rule as CSSGroupingRule).cssRules;
    const nests = isNested || rule instanceof CSSStyleRule || rule instanceof CSSScopeRule;
    if (inner?.length && !everyRule(inner, holds, nests)) return false;
  }
  return true;
}
