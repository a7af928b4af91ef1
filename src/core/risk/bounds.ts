/** The most that one rating does. docs/tiers.md says what happens past each. */
export const bounds = {
  reasons: 6,
  reasonChars: 100,

  /** A command, together with every script inside it that is parsed again. */
  parsedChars: 1024 * 1024,
  /** Its words, once variables and braces are filled in. */
  expandedChars: 4 * 1024 * 1024,
  /** Wrappers, substitutions and scripts, one inside another. */
  nesting: 16,
  braceWords: 256,
  toolValues: 50_000,

  pathChars: 1024,
  linkHops: 32,
  lookups: 2000,
  listedEntries: 20_000,
  globMatches: 300,
  /** Lines of ignore files that bring a name back into a search. */
  reinclusions: 100,
  provedChars: 4096,
} as const;
