// The list of sessions, and the checks of each one's integrity.

const CHECKS = {
  manifest: "The file has the hash that the collector recorded.",
  copies: "A second store holds the same conversation.",
  history: "The prompt history agrees.",
  tail: "No other store goes on after the transcript ends.",
  numbering: "The records' numbers have no gap.",
  dates: "No record is dated well before its parent.",
  chain: "Each record's parent is there.",
};
const CHECK_STYLES = { failed: "high", passed: "ok" };

const sessionsInScope = () => DATA.groups.filter((session) => session.session_id && sessionInScope(session));
const sessionHit = (session, term) => recordHit(session, { title: session.title }, term) || rowsHit(session.rows, term);
const checksThat = (session, verdict) =>
  Object.keys(session.integrity ?? {}).filter((check) => session.integrity[check] === verdict);
const integrityOf = (session) =>
  Object.keys(CHECK_STYLES).find((verdict) => checksThat(session, verdict).length) ?? "not checked";

function checkChips(session) {
  const made = Object.entries(CHECK_STYLES).flatMap(([verdict, style]) =>
    checksThat(session, verdict).map((check) => chip(style, `${check} ${verdict}`, CHECKS[check] ?? false)),
  );
  const others = checksThat(session, "not_possible").join(", ");
  return made.length ? [made, others && h("div.quiet", `Not possible: ${others}`)] : "No check was possible";
}

function startedOf(session) {
  if (!session.counts) return "not in this page"; // known only by its rows
  return session.started || (session.parent_session_id ? "subagent or fork" : "not recorded");
}

const turnCount = (session, turn) =>
  session.counts ? (session.counts[turn] ?? 0) : session.rows.filter((row) => row.kind.turn_type === turn).length;

/** The loosest mode that a session was ever in. */
const approvalsOf = (session) => ["off", "partial", "on"].find((mode) => session.approvals.has(mode)) ?? "not recorded";

function sessionChips(session) {
  const [worst] = session.findings;
  return [
    worst && chip(worst.severity, plural(session.findings.length, "finding")),
    session.approvals.has("off") && chip("medium", "approvals off"),
    integrityOf(session) === "failed" && chip("high", "a check failed"),
    session.rows.some((row) => row.kind.recovered) && chip("recovered", "has recovered rows"),
    [...groupBy(session.rows.filter(traceOf), traceOf)].map(([trace, [row]]) =>
      link(eventRoute(row), chip("recovered", trace.toLowerCase())),
    ),
    session.rows.length < session.total &&
      chip("plain", `${number(session.rows.length)} of ${number(session.total)} rows here`),
  ];
}

function sessionCell(session) {
  return [
    link(sessionRoute(session), h("bdi", snippet(sessionTitle(session), 140))),
    " ",
    sessionChips(session),
    h("div.source", marked(distinct([session.project_path, session.session_id]).join(" \u00b7 "))),
  ];
}

const SESSION_COLUMNS = [
  timeColumn(
    "Began",
    (session) => session.first,
    (session) => session.host,
  ),
  whoColumn((session) => session),
  ["Session", sessionCell, sessionTitle, "wide"],
];
const byBeginning = (sessions) => sorted(sessions, (session) => session.first || "~");

function sessionsView() {
  const columns = [
    ...SESSION_COLUMNS,
    textColumn("Started", startedOf),
    countColumn("Prompts", (session) => turnCount(session, "user")),
    countColumn("Calls", (session) => turnCount(session, "tool_use")),
  ];
  const facets = { started: startedOf, approvals: approvalsOf, findings: (session) => session.findings[0]?.severity };
  return [
    heading("Sessions", "Open one to read it as a conversation."),
    listShortfalls("sessions"),
    list({
      name: "sessions",
      noun: "session",
      items: byBeginning(sessionsInScope()),
      hitOf: sessionHit,
      columns,
      facets,
    }),
  ];
}

function integrityView() {
  const items = sorted(byBeginning(sessionsInScope()), (session) => integrityOf(session) !== "failed");
  const columns = [...SESSION_COLUMNS, ["Checks", checkChips, integrityOf, "medium-width"]];
  const facets = { result: integrityOf, failed: (session) => checksThat(session, "failed") };
  const about =
    "Whether each session's records agree with each other, failures first. A failure does not show who changed them, " +
    "and a careful forger passes every check.";
  return [
    heading("Integrity", about),
    olderNotice(),
    listShortfalls("sessions"),
    list({ name: "integrity", noun: "session", items, hitOf: sessionHit, columns, facets }),
    section("What passing means", facts(CHECKS)),
  ];
}
