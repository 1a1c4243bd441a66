// The list of sessions.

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
    session.rows.some((row) => row.kind.recovered) && chip("recovered", "has recovered rows"),
    distinct(session.rows.map(traceOf)).map((trace) => chip("recovered", trace.toLowerCase())),
    session.rows.length < session.total &&
      chip("plain", `${number(session.rows.length)} of ${number(session.total)} rows here`),
  ];
}

function sessionsView() {
  const about = (session) => [
    link(sessionRoute(session), h("bdi", snippet(sessionTitle(session), 140))),
    " ",
    sessionChips(session),
    h("div.source", marked(distinct([session.project_path, session.session_id]).join(" \u00b7 "))),
  ];
  const columns = [
    textColumn("Began", (session) => dateTime(session.first), "time"),
    whoColumn((session) => session),
    ["Session", about, sessionTitle, "wide"],
    textColumn("Started", startedOf, "time"),
    countColumn("Prompts", (session) => turnCount(session, "user")),
    countColumn("Calls", (session) => turnCount(session, "tool_use")),
  ];
  const isShown = (session) =>
    session.session_id && sessionInScope(session) && (fieldsMatch(session) || session.rows.some(rowMatches));
  const items = sorted(DATA.groups.filter(isShown), (session) => session.first || "~", 1);
  const facets = { started: startedOf, approvals: approvalsOf, findings: (session) => session.findings[0]?.severity };
  return [
    heading("Sessions", "Open one to read it as a conversation."),
    listShortfalls("sessions"),
    list({ name: "sessions", noun: "session", items, columns, facets }),
  ];
}
