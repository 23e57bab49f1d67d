// A forge acts on some words in a commit message or a PR: it closes issues, notifies people and skips CI.

/** Invisible, and no forge reads a reference or a mark across it. */
export const WORD_JOINER = "\u2060";

const CLOSING = "(?:clos|fix|resolv|complet|implement|reopen)[a-z]*";

/** Each matches up to the place at which the joiner goes. */
const LIVE = [
  // #3, owner/name#3, AB#3, Jira's #close, and !3 for a pull request.
  /#(?=[a-z\d])|!(?=\d)/,
  /\b(?:GH|GL)-(?=\d)|\[(?=issue:)/,
  /\/(?=(?:issues|pulls?|merge_requests|work_items)\/\d)/,
  // A key such as SHOP-3 only links, unless a closing word stands before it.
  new RegExp(String.raw`\b${CLOSING}(?=:?\s+(?:issues?\s+)?[a-z]\w*-\d)`),
  // Azure DevOps writes a mention as @<id>.
  /@(?=[\w<])/,
  /\[(?=(?:skip|no)[ _-](?:ci|actions|az\w+)\]|(?:ci|actions|az\w+)[ _-]skip\])/,
  /\bskip(?=-checks:)|\*NO(?=_CI\*)/,
];
const ANY_LIVE = new RegExp(LIVE.map(({ source }) => source).join("|"), "gi");

/** Text that reads the same, and that no forge acts on. Applying it again changes nothing. */
export const inert = (text: string): string => text.replace(ANY_LIVE, `$&${WORD_JOINER}`);
