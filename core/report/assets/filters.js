// The search box and the filters, which apply to every list.

const NAME_FILTERS = { host: HOSTS, user: distinct(OWNERS.map((of) => of.user)).sort(), agent: AGENTS };
const CONTROLS = ["query", "host", "user", "agent", "from", "to"];
const SNIPPET_CHARACTERS = 240;
let filter;

function setUpFilters() {
  for (const [name, values] of Object.entries(NAME_FILTERS)) {
    const labels = [`All ${name}s`, ...values.map(spelled)];
    fill(
      byId(name),
      labels.map((label) => h("option", label)),
    );
    byId(name).hidden = values.length < 2;
  }
  readFilters();
}

function readFilters() {
  const query = byId("query").value.trim();
  const terms = [...query.matchAll(/"([^"]+)"|(\S+)/g)].map((match) => match[1] ?? match[2]);
  const patterns = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  filter = {
    query,
    terms: patterns.map((pattern) => new RegExp(pattern, "i")),
    anyTerm: terms.length ? new RegExp(patterns.join("|"), "gi") : null,
    from: byId("from").value,
    to: byId("to").value,
  };
  for (const [name, values] of Object.entries(NAME_FILTERS)) filter[name] = values[byId(name).selectedIndex - 1] ?? "";
}

function clearFilters() {
  for (const name of CONTROLS) {
    if (name in NAME_FILTERS) byId(name).selectedIndex = 0;
    else byId(name).value = "";
  }
  readFilters();
}

/** The filters in force, in words. */
function describeFilters(withSearch) {
  const parts = ["host", "user", "agent", "from", "to"].map((name) => filter[name] && `${name} ${filter[name]}`);
  if (filter.from || filter.to) parts.push("undated rows hidden");
  if (withSearch && filter.query) parts.unshift(`search \u201c${filter.query}\u201d`);
  return parts.filter(Boolean).join(", ");
}

function inPeriod(first, last = first) {
  if (!filter.from && !filter.to) return true;
  return Boolean(first) && last >= filter.from && (!filter.to || first.slice(0, 10) <= filter.to);
}

const isOwnerInScope = ({ host, user, agent }) =>
  (!filter.host || host === filter.host) &&
  (!filter.user || user === filter.user) &&
  (!filter.agent || agent === filter.agent);
const inScope = (of, first, last) => isOwnerInScope(of) && inPeriod(first, last);
const rowInScope = (row) => inScope(row.place, row.time);
const sessionInScope = (session) => inScope(session, session.first, session.last);
const findingInScope = (finding) => inScope(finding, finding.timestamp_utc, finding.last_utc || finding.timestamp_utc);

const stringsOf = (fields) => Object.values(fields).filter((value) => typeof value === "string");
const hasTerm = (term, text) => (typeof text === "string" ? term.test(text) : term.test(text[0]) || term.test(text[2]));

/** Whether every term is in one of an object's strings. */
function fieldsMatch(fields) {
  return filter.terms.every((term) => stringsOf(fields).some((text) => term.test(text)));
}

function rowHasTerm(row, term) {
  return (
    hasTerm(term, row.text) ||
    hasTerm(term, row.target) ||
    term.test(row.id) ||
    term.test(row.callId) ||
    term.test((row.kind.searchable ??= stringsOf(row.kind).join("\n"))) ||
    term.test((row.place.searchable ??= stringsOf(row.place).join("\n")))
  );
}

const rowMatches = (row) => filter.terms.every((term) => rowHasTerm(row, term));

/** A call also matches by its output. */
function callMatches(row) {
  return filter.terms.every((term) => rowHasTerm(row, term) || row.results?.some((each) => rowHasTerm(each, term)));
}

/** Text with the search terms marked. */
const marked = (text) => (filter.anyTerm ? decorate(text, filter.anyTerm, (term) => h("mark", term)) : text);

/** The start of a text on one line, or the part around the first search term. */
function snippet(text, length = SNIPPET_CHARACTERS) {
  const found = filter.anyTerm ? text.search(filter.anyTerm) : -1;
  const start = found > length / 2 ? found - Math.floor(length / 4) : 0;
  const line = sliceWhole(text, start, start + length)
    .replace(/\r?\n[\n \t]*/g, " \u21b5 ")
    .replace(/ \u21b5 $/, "");
  return marked(`${start ? "\u2026" : ""}${line}${start + length < text.length ? "\u2026" : ""}`);
}
