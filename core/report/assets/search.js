// The search: its terms, the fields that they look in, and showing where each one hit.

const SNIPPET_CHARACTERS = 240;
const TEXT_FIELDS = {
  user: "prompt",
  assistant: "reply",
  thinking: "reasoning",
  tool_use: "input",
  tool_result: "output",
};
const TARGET_FIELDS = { shell: "command", code: "command", read: "path", write: "path", delete: "path", web: "url" };
const CONTENT_FIELDS = [...Object.values(TEXT_FIELDS), ...Object.values(TARGET_FIELDS), "target", "system"];
// What many rows share is searched only by name, or one word of a host's name would match all its rows.
const NAMED_FIELDS = new Map([
  ...["host", "guest", "user", "agent"].map((name) => [name, (of) => of[name]]),
  ["tool", (of) => of.tool_name],
  ["model", (of) => of.model ?? of.models?.join(", ")],
  ["project", (of) => of.project_path],
  ["branch", (of) => of.git_branch],
  ["source", (of) => of.source_file],
  ["session", (of) => of.session_id],
]);
const TERM = new RegExp(
  `(?:(${[...CONTENT_FIELDS, ...NAMED_FIELDS.keys()].join("|")}):(?=\\S))?(?:"([^"]+)"(?!\\S)|(\\S+))`,
  "g",
);
// A letter or digit, but not of a script that is written without spaces.
const WORD = String.raw`(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{N}]`;
const IS_WORD = new RegExp(WORD, "u");

/** A pattern for one character, as it is or as JSON escapes it, however many times over. */
function anySpelling(character) {
  if (character === "\\") return String.raw`\\{1,8}`;
  if (/\s/.test(character)) return String.raw`(?:\s|\\{1,4}[nrt]){1,200}`;
  if (/["/]/.test(character)) return String.raw`\\{0,7}` + character;
  if (/[\w-]/.test(character)) return character;
  const escape = (unit) => String.raw`\\u` + unit.charCodeAt(0).toString(16).padStart(4, "0");
  const cases = distinct([character, character.toLowerCase(), character.toUpperCase()]);
  const escapes = cases.map((each) => each.split("").map(escape).join(""));
  return `(?:${character.replace(/[$^.*+?()[\]{}|]/, "\\$&")}|${escapes.join("|")})`;
}

function readTerm(field, text, isWhole) {
  const characters = [...text.replace(/\s+/g, " ")];
  const bare = characters.map(anySpelling).join("");
  // An escape, a colour code or a percent code ends in a letter or digit, and yet a word starts after it.
  const start = String.raw`(?:(?<!${WORD})|(?<=\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}|\[[\d;]{0,12}m))`;
  const edge = (character, pattern) => (isWhole && IS_WORD.test(character) ? pattern : "");
  const source = edge(characters[0], start) + bare + edge(characters.at(-1), `(?!${WORD})`);
  const [quick, exact] = [new RegExp(bare, /^[ -~]*$/.test(text) ? "i" : "iu"), new RegExp(source, "iu")];
  return { field, text, exact, isIn: (each) => Boolean(each) && quick.test(each) && exact.test(each) };
}

function readSearch(query, isWhole) {
  const terms = [...query.matchAll(TERM)].map(([, field, phrase, word]) => readTerm(field, phrase ?? word, isWhole));
  const sources = terms.map((term) => term.exact.source);
  return { terms, anyTerm: terms.length ? new RegExp(sources.join("|"), "giu") : null };
}

const hasTerm = (term, text) => (Array.isArray(text) ? term.isIn(text[0]) || term.isIn(text[2]) : term.isIn(text));
const hit = (field, text) => ({ field, text });

function namedHit(term, ...owners) {
  const text = owners.map(NAMED_FIELDS.get(term.field)).find(term.isIn);
  return text && hit(term.field, text);
}

/** Where a term is in a row: a field, and its text as lists show it. */
function rowHit(row, term) {
  if (NAMED_FIELDS.has(term.field)) return namedHit(term, row.place, row.kind);
  const holds = (field, text) => (!term.field || term.field === field) && hasTerm(term, text);
  const targetField = TARGET_FIELDS[row.kind.action] ?? "target";
  if (holds(targetField, row.target) || holds(targetField, row.maskedTarget)) return hit(targetField, row.listedTarget);
  const textField = TEXT_FIELDS[row.kind.turn_type] ?? "system";
  if (holds(textField, row.text) || holds(textField, row.maskedText)) return hit(textField, row.listedText);
  const touch = row.touches?.find((each) => holds("path", each.path));
  if (touch) return hit("path", touch.path);
  if (holds("system", traceOf(row))) return hit("system", traceOf(row));
  return (
    !term.field &&
    (term.text === row.id || term.text === row.callId || term.text === row.place.session_id) &&
    hit("id", term.text)
  );
}

/** Whether a term is a secret, or part of one: some row has it, but not once that row is masked. */
function isMaskedAway(term) {
  const isHidden = (text, masked) => masked && hasTerm(term, text) && !hasTerm(term, masked);
  return DATA.rows.some((row) => isHidden(row.text, row.maskedText) || isHidden(row.target, row.maskedTarget));
}

function firstOf(items, found) {
  for (const item of items ?? []) {
    const value = found(item);
    if (value) return value;
  }
  return null;
}

const rowsHit = (rows, term) => firstOf(rows, (row) => rowHit(row, term));
/** A call is also found by its output. */
const callHit = (row, term) => rowHit(row, term) || rowsHit(row.results, term);

/** Where a term is in something that is no row. `fields` names the texts of it that are searched. */
function recordHit(owner, fields, term) {
  if (NAMED_FIELDS.has(term.field)) return namedHit(term, owner);
  const found = Object.entries(fields).find(
    ([name, text]) => (!term.field || term.field === name) && hasTerm(term, text),
  );
  return found && hit(found[0], uncut(found[1]));
}

const matching = (items, hitOf) =>
  filter.terms.length ? items.filter((item) => filter.terms.every((term) => hitOf(item, term))) : items;

/** A line for each term that `drawn` does not already show, so that nothing is listed for an unseen reason. */
function hitLines(drawn, items, hitOf) {
  const marks = [...drawn.querySelectorAll("mark")].map((mark) => mark.textContent);
  const unseen = filter.terms.filter((term) => term.field === "output" || !marks.some(term.isIn));
  return unseen.map((term) => {
    const found = firstOf(items, (item) => hitOf(item, term));
    if (!found) return null;
    const text = [unescaped(found.text), found.text].find(term.isIn);
    const shown = text ? h("code", snippet(text, 160, term.exact)) : "in a value that is masked here";
    return h("div.hit", h("span.quiet", `${found.field}: `), shown);
  });
}

/** Text with the search terms marked. */
const marked = (text) => (filter.anyTerm ? decorate(text, filter.anyTerm, (term) => h("mark", term)) : text);

/** The start of a text on one line, or the part around a search term. Paper has the whole. */
function snippet(text, length = SNIPPET_CHARACTERS, term = filter.anyTerm) {
  if (isPrinting) return marked(text);
  const found = term ? text.search(term) : -1;
  const start = found > length / 2 ? found - Math.floor(length / 4) : 0;
  const line = sliceWhole(text, start, start + length)
    .replace(/\r?\n[\n \t]*/g, " \u21b5 ")
    .replace(/ \u21b5 $/, "");
  return marked(`${start ? "\u2026" : ""}${line}${start + length < text.length ? "\u2026" : ""}`);
}
