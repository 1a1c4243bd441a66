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
const whoText = (of) => (of.user || "unknown user") + (HOSTS.length > 1 && of.host ? `@${of.host}` : "");
const agentStyle = (agent) => `agent${Math.max(0, AGENTS.indexOf(agent)) % 8}`;
const agentName = (agent) => h("span.agent", h(`i.${agentStyle(agent)}`), agent);
const who = (of) => [h("bdi", whoText(of)), h("div.quiet", agentName(of.agent))];
const eventRoute = (row) => `event/${row.id}`;
const sessionRoute = (session) => `session/${session.index}`;
const section = (title, ...children) => h("section", h("h2", title), children);
const heading = (title, about) => h("header.heading", h("h1", title), about && h("p.quiet", about));
const code = (text) => h("code", snippet(text));

function sessionTitle(session) {
  if (!session.session_id) return "Rows outside any session";
  return session.title || `${session.parent_session_id ? "Subagent or fork" : "Session"} ${session.session_id}`;
}

function outcomeChip(row) {
  const exitCode = row.verdict.exitCode ?? row.exitCode;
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
const when = (row) => [link(eventRoute(row), h("time", dateTime(row.time))), h("div", caveats(row))];
const findingChips = (row) => row.findings && severityChip(row.findings[0].severity);

/** Name and value pairs. Those with no value are left out. */
function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

const isCutShort = (list) => list.items.length < list.total;

const LIMITED_LISTS = {
  findings: ["findings, the most severe", "findings.jsonl"],
  secrets: ["secrets, the earliest", "secrets.csv"],
  sessions: ["sessions in full, the newest; others appear only by the rows that it holds", "sessions.jsonl"],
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
    `This page lists ${number(list.items.length)} of ${number(list.total)} ${what}. ${fileName} has all.`,
  );
}
