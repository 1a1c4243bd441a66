// Small pieces that several views share, and the page's words for the timeline's values.

const SEVERITIES = ["high", "medium", "low"];
const OUTCOMES = { ok: "ok", error: "failed", denied: "denied" };
const TIME_BASES = {
  local: "The agent stored local time; it is converted with the host's zone.",
  assumed_utc: "The agent stored local time and no zone is known; it is taken as UTC and may be hours off.",
  session: "The record has no time of its own; this one is borrowed from its session or a neighbour.",
  file: "This is when the file was last modified, not when the event happened.",
};
const TIME_LABELS = {
  local: "from local time",
  assumed_utc: "zone assumed",
  session: "borrowed time",
  file: "file time",
};
const RECOVERIES = {
  secondary: "Missing from the main transcript; only a second store has it.",
  deleted: "Read from freed database space.",
  carved: "Found in raw bytes, outside any file.",
};
const TRACES = new Map([
  ["transcript_deleted", "Transcript deleted"],
  ["transcript_missing", "Transcript missing, cause unknown"],
  ["hash_mismatch", "File changed since it was collected"],
  ["copies_differ", "Two copies of an event differ"],
  ["prompt_differs", "Prompt differs from the history"],
  ["record_removed", "Record removed from a transcript"],
  ["prompt_removed", "Prompt removed from a transcript"],
  ["record_inserted", "Command only in the transcript"],
  ["tail_cut", "End of a transcript cut off"],
  ["prompt_after_end", "Prompt typed after the transcript ends"],
  ["number_gap", "Numbered records missing"],
  ["number_repeated", "Record out of number"],
  ["backdated", "Record dated before its parent"],
  ["chain_break", "Records missing from a transcript"],
  ["transcript_expired", "Transcript removed by ordinary retention"],
]);
const TURNS = { user: "prompt", assistant: "reply", thinking: "reasoning", tool_use: "call", tool_result: "result" };

const chip = (style, text, title = false) => h(`span.chip.${style}`, { title }, text);
const severityChip = (severity) => chip(severity, severity);
const traceOf = (row) => (row.kind.action === "session" && TRACES.get(row.target)) || "";
const outcomeOf = (row) => OUTCOMES[row.outcome] ?? "not recorded";
const kindOf = (row) => TURNS[row.kind.turn_type] ?? row.kind.turn_type;
const whoText = (of) =>
  (of.user || "unknown user") +
  (HOSTS.length > 1 && of.host ? `@${of.host}` : "") +
  (of.guest ? ` in ${of.guest}` : "");
const agentStyle = (agent) => `agent${Math.max(0, AGENTS.indexOf(agent)) % 8}`;
const agentName = (agent) => h("span.agent", h(`i.${agentStyle(agent)}`), agent);
/** A name that breaks only where it is too long for a line, and not at each hyphen. */
const nameElement = (name) => h("bdi.name", name);
const nameList = (names) => listed(names.map(nameElement));
const who = (of) => [
  h("div", nameElement(of.user || "unknown user"), HOSTS.length > 1 && of.host && nameElement(`@${of.host}`)),
  of.guest && h("div", "in ", nameElement(of.guest)),
  of.agent && h("div.quiet", agentName(of.agent)),
];
const eventRoute = (row) => ["event", row.id];
const sessionRoute = (of) => ["session", of.host, of.user, of.agent, of.session_id, ...(of.guest ? [of.guest] : [])];
const section = (title, ...children) => h("section", h("h2", title), children);
const heading = (title, about) => h("header.heading", h("h1", title), about && h("p.quiet", about));
const code = (text) => h("code", snippet(text));

const notHere = (what) => heading(`No such ${what}`, `This page does not hold that ${what}.`);

/** The first few names, and how many are left. */
function some(names, shown = 4) {
  if (isPrinting || names.length <= shown + 1) return nameList(names);
  return [nameList(names.slice(0, shown)), ` and ${number(names.length - shown)} more`];
}

function everyone(owners) {
  const [first, ...others] = [...groupBy(owners, ownerKey).values()].map(([of]) => of);
  if (isPrinting) return [first, ...others].map(who);
  return [who(first), others.length > 0 && h("div.quiet", `and ${plural(others.length, "other")}`)];
}

const commonest = (items, valueOf) => sorted([...groupBy(items, valueOf)], ([, group]) => group.length, -1);
/** "3 ok, 1 failed": how many items have each value, the commonest first. */
const breakdown = (items, valueOf) =>
  commonest(items, valueOf)
    .map(([value, group]) => `${number(group.length)} ${value}`)
    .join(", ");
const listed = (parts) => parts.map((part, index) => [index > 0 && ", ", part]);

/** A number that leads to the list which it counts. */
function tally(count, label, view, settings) {
  const text = `${number(count)} ${label}`.trimEnd();
  return count ? h("a.tally", { href: addressOf(view, settings) }, text) : text;
}

/** A breakdown by one of a list's facets. */
const tallies = (items, valueOf, view, label) =>
  listed(
    commonest(items, valueOf).map(([value, group]) =>
      tally(group.length, value, view, { [`${view}.${label}`]: value }),
    ),
  );

/** A button that gives way to what `draw` returns. The address remembers it by `key`. */
function expander(key, label, draw) {
  const opened = () => setting("open").split("\n").filter(Boolean);
  if (isPrinting || opened().includes(key)) return draw();
  const element = button(label, () => {
    record({ open: [...opened(), key].join("\n") });
    const content = h("div", draw());
    element.replaceWith(content);
    focusOn(content, false);
  });
  element.className = "expander";
  return element;
}

function sessionTitle(session) {
  if (!session.session_id) return "Rows outside any session";
  if (session.title) return session.title;
  const brief = session.parent_session_id && briefOf(session)?.listedText.replace(/\s+/g, " ").trim();
  if (brief) return brief.length > 100 ? `${sliceWhole(brief, 0, 100)}\u2026` : brief;
  return `${session.parent_session_id ? "Subagent or fork" : "Session"} ${session.session_id}`;
}

function outcomeChip(row) {
  const exitCode = row.ending.exitCode ?? row.exitCode;
  if (!row.outcome && !row.isCall && exitCode === null) return null;
  const text = outcomeOf(row) + (exitCode || (exitCode === 0 && !row.outcome) ? `, exit ${exitCode}` : "");
  return chip(row.outcome in OUTCOMES ? row.outcome : "plain", text);
}

/** What a reader must know before relying on a row: how it was found, and where its time is from. */
function caveats({ kind }) {
  return [
    kind.recovered && chip("recovered", `recovered: ${kind.recovered}`, RECOVERIES[kind.recovered]),
    kind.time_basis in TIME_LABELS && chip("plain", TIME_LABELS[kind.time_basis], TIME_BASES[kind.time_basis]),
  ];
}

function sourceText(row) {
  return (
    row.place.source_file + (row.sourceLine ? `:${row.sourceLine}` : "") + (row.sourceRef && ` (${row.sourceRef})`)
  );
}

const source = (row) => h("div.source", sourceText(row));
const when = (row) => [link(eventRoute(row), timeElement(row.time, row.place.host)), h("div", caveats(row))];

const FILE_DATED = { kind: { time_basis: "file" } };
/** A file that is no row has only the time of its last change. */
const fileTime = (stamp, host) => [timeElement(stamp, host), stamp && h("div", caveats(FILE_DATED))];

/** The findings about some rows, sessions or components, the worst first. */
const findingsAbout = (items) =>
  sorted(distinct(items.flatMap((each) => each.findings ?? [])), (finding) => finding.index);

function worstChip(items) {
  const [worst] = findingsAbout(items);
  return worst && [severityChip(worst.severity), verdictChip(worst)];
}

/** Name and value pairs. Those with no value are left out. */
function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

const heldOf = (list) => list.held ?? list.items.length;
const isCutShort = (list) => heldOf(list) < list.total;

const LIMITED_LISTS = {
  findings: ["findings, the most severe", "findings.jsonl"],
  secrets: ["secrets, the earliest", "secrets.csv"],
  sessions: ["sessions in full, the newest; others appear only by the rows that it holds", "sessions.jsonl"],
  files: ["uses of files, the newest", "files.jsonl"],
  components: ["components, the rarest", "components.jsonl"],
  indicators: ["indicator hits, the rarest indicators first", "ioc_hits.jsonl"],
  gaps: ["gaps", "inventory.json"],
};

/** The warnings for one of these lists, or for all. */
function listShortfalls(only) {
  return (only ? [only] : Object.keys(LIMITED_LISTS)).map((name) => shortfall(DATA[name], ...LIMITED_LISTS[name]));
}

/** A warning that a list in the page is shorter than the file that it comes from. */
function shortfall(list, what, fileName) {
  if (!isCutShort(list)) return null;
  return h(
    "p.notice",
    `This page lists ${number(heldOf(list))} of ${number(list.total)} ${what}. ${fileName} has all.`,
  );
}
