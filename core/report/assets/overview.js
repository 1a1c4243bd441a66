// The first screen: a responder's questions, each with a short answer and the way to its evidence.

const ANSWER_LINES = 4;

function overview() {
  const seen = {
    everything: [...census()].filter(rowInScope),
    findings: DATA.findings.items.filter(findingInScope),
    secrets: DATA.secrets.items.filter(secretInScope),
    sessions: DATA.groups.filter((session) => session.session_id && sessionInScope(session)),
    calls: DATA.calls.filter(rowInScope),
    system: DATA.rows.filter((row) => row.kind.turn_type === "system" && rowInScope(row)),
  };
  const worst = seen.findings.slice(0, ANSWER_LINES).map(findingLine);
  return [
    heading("AI agent activity report", scopeLine(seen)),
    listShortfalls(),
    tiles(seen),
    h(
      "div.lead",
      h("section.card", h("h2", "Activity by agent"), activityChart(seen.everything, seen.findings)),
      answer("Most severe findings", worst.length ? "" : "No rule matched.", worst, seen.findings.length, "findings"),
    ),
    DATA.rows.length < DATA.limits.rows &&
      h("p.notice", "Below, counts of commands and other calls cover only the rows in this page."),
    h(
      "div.answers",
      QUESTIONS.map((question) => question(seen)),
    ),
    section("Agents and users", usageTable(seen.sessions)),
  ];
}

function scopeLine({ everything }) {
  const dated = everything.filter(isActivity);
  const hosts = filter.host || (HOSTS.length > 3 ? plural(HOSTS.length, "host") : HOSTS.join(", "));
  const period = dated.length && distinct([dated[0], dated.at(-1)].map(({ time }) => time.slice(0, 10))).join(" to ");
  return [hosts, period, "all times UTC"].filter(Boolean).join(" \u00b7 ");
}

function tiles({ everything, findings, secrets, sessions }) {
  const tile = (route, count, label, style, isAtLeast) =>
    h(`a.tile.${count && style ? style : "calm"}`, { href: `#${route}` }, h("strong", count, isAtLeast && "+"), label);
  const ofSeverity = (severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    const isPastTheList = SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(DATA.findings.items.at(-1)?.severity);
    return tile(
      `findings/severity=${severity}`,
      count,
      `${severity} severity`,
      severity,
      isCutShort(DATA.findings) && isPastTheList,
    );
  };
  return h(
    "div.tiles",
    SEVERITIES.map(ofSeverity),
    tile("secrets", secrets.length, "secrets to rotate", "high", isCutShort(DATA.secrets)),
    tile("sessions", sessions.length, "sessions", "", isCutShort(DATA.sessions)),
    tile("events", rowCount(everything), "events"),
    tile("coverage", gapCount(), "coverage gaps", "medium"),
  );
}

function answer(question, text, lines, total, route) {
  const more = total > lines.length ? `${number(total - lines.length)} more` : "Details";
  const items = h(
    "ul",
    lines.map((line) => h("li.stop", line)),
  );
  return h(
    "section.card.answer",
    h("h2", question),
    text && h("p", text),
    items,
    h("p.more", link(route, `${more} \u2192`)),
  );
}

/** An answer whose lines come from several lists, each with the function that draws its items. */
function answerFrom(question, text, route, ...sources) {
  const lines = sources.flatMap(([items, draw]) => items.slice(0, ANSWER_LINES).map(draw));
  return answer(
    question,
    text,
    lines.slice(0, ANSWER_LINES),
    sum(sources, ([items]) => items.length),
    route,
  );
}

const answerLine = (label, route, text, detail) => [
  label,
  h("div", link(route, snippet(text, 110)), h("div.quiet", detail)),
];
const ownerLine = (of, time) => `${whoText(of)} \u00b7 ${of.agent} \u00b7 ${dateTime(time).slice(0, 16)}`;
const rowLine = (label, row, text = row.gist) =>
  answerLine(label, eventRoute(row), text, ownerLine(row.place, row.time));
const sessionLine = (label, session) =>
  answerLine(label, sessionRoute(session), sessionTitle(session), ownerLine(session, session.first));
const inCategories = (findings, ...names) => [findings.filter(({ category }) => names.includes(category)), findingLine];

function verdictOn([found], what) {
  const count = found.length ? plural(found.length, "finding") : "No finding";
  return `${count} of ${what}${isCutShort(DATA.findings) ? ", among those listed" : ""}.`;
}

function findingLine(finding) {
  const detail = [h("div.excerpt", code(finding.excerpt)), ownerLine(finding, finding.timestamp_utc)];
  return answerLine(severityChip(finding.severity), findingRoute(finding), finding.title, detail);
}

/** "3 ok, 1 failed": how many items have each value, the commonest first. */
function breakdown(items, valueOf) {
  const groups = [...groupBy(items, valueOf)].sort((a, b) => b[1].length - a[1].length);
  return groups.map(([value, group]) => `${number(group.length)} ${value}`).join(", ");
}

function whoRan({ sessions }) {
  const users = [...groupBy(sessions, whoText).values()].sort((a, b) => b.length - a.length);
  const line = (own) =>
    h(
      "div",
      h("strong", whoText(own[0])),
      h(
        "div.quiet",
        "Sessions: ",
        breakdown(own, (each) => each.agent),
      ),
    );
  const agents = distinct(sessions.map((session) => session.agent));
  const silent = distinct(SILENT_AGENTS.filter(isOwnerInScope).map((found) => found.agent));
  const also = silent.length ? ` Files but no rows: ${silent.join(", ")}.` : "";
  const text = `${plural(agents.length, "agent")} for ${plural(users.length, "user")}.${also}`;
  return answerFrom("Which agents ran, and for whom?", text, "sessions", [users, line]);
}

function whoStarted({ sessions }) {
  const unattended = sessions.filter((session) => session.started && session.started !== "interactive");
  const text = sessions.length ? `Sessions: ${breakdown(sessions, startedOf)}.` : "No sessions.";
  const line = (session) => sessionLine(chip("plain", session.started), session);
  return answerFrom("Did a person or a script start them?", text, "sessions", [unattended, line]);
}

function wereApprovalsOff({ sessions, system, findings }) {
  const off = sessions.filter((session) => session.approvals.has("off"));
  const settings = system.filter((row) => isPermission(row) && row.kind.approval === "off" && !row.place.session_id);
  const [bypasses] = inCategories(findings, "permission_bypass");
  return answerFrom(
    "Were approvals off?",
    sessions.length ? `Sessions: ${breakdown(sessions, approvalsOf)}.` : "No sessions.",
    off.length ? "sessions/approvals=off" : "findings/category=permission bypass",
    [off, (session) => sessionLine(chip("medium", "off"), session)],
    [settings, (row) => rowLine(chip("medium", "setting"), row)],
    [bypasses.filter((finding) => !finding.rows.some(isPermission)), findingLine],
  );
}

function whatRan({ calls, findings }) {
  const commands = calls.filter(isCommand);
  const text = plural(commands.length, "command") + (commands.length ? `: ${breakdown(commands, outcomeOf)}.` : ".");
  const line = (row) => rowLine(outcomeChip(row), row);
  const denied = calls.filter((row) => row.outcome === "denied");
  const cited = sorted(
    commands.filter((row) => row.findings && row.outcome !== "denied"),
    (row) => row.findings[0].index,
    1,
  );
  const remote = inCategories(findings, "remote_code");
  return answerFrom("What ran, and did it work?", text, "commands", remote, [denied, line], [cited, line]);
}

function whatSteered({ calls, findings }) {
  const injected = inCategories(findings, "prompt_injection");
  const fetched = calls.filter((row) => row.kind.action === "web");
  const text = `${verdictOn(injected, "planted instructions")} ${plural(fetched.length, "web call")}.`;
  const route = injected[0].length ? "findings/category=prompt injection" : "events/action=web";
  return answerFrom("What content steered them?", text, route, injected, [
    fetched,
    (row) => rowLine(chip("plain", "web"), row),
  ]);
}

function whatLeft({ calls, findings }) {
  const sent = inCategories(findings, "exfiltration");
  const hosts = distinct(calls.flatMap((row) => row.hosts));
  const cited = distinct(sent[0].flatMap((finding) => finding.rows.at(-1)?.hosts ?? []));
  const names = cited.slice(0, ANSWER_LINES).join(", ") + (cited.length > ANSWER_LINES ? " and more" : "");
  const where = cited.length ? ` Aimed at: ${names}.` : "";
  const text = `${verdictOn(sent, "uploads, made or tried")}${where} Calls addressed ${plural(hosts.length, "host")} in all.`;
  return answerFrom("What left the host?", text, sent[0].length ? "findings/category=exfiltration" : "hosts", sent);
}

function whichSecrets({ secrets, findings }) {
  const read = inCategories(findings, "credential_access");
  const text = `${plural(secrets.length, "distinct secret")} seen. ${verdictOn(read, "credential access")}`;
  const line = (secret) =>
    answerLine(
      chip("high", "rotate"),
      `event/${secret.first_event_id}`,
      words(secret.kind),
      secret.masked || secret.fingerprint,
    );
  return answerFrom("Which secrets must be rotated?", text, "secrets", [secrets, line], read);
}

function whatPersists({ system, findings }) {
  const planted = inCategories(findings, "persistence");
  const settings = system.filter(settingOf);
  const text = `${verdictOn(planted, "persistence")} Hooks, servers, schedules and endpoints: ${number(settings.length)}.`;
  const others = [settings.filter((row) => !row.findings), (row) => rowLine(chip("plain", settingOf(row)), row)];
  return answerFrom("What persists?", text, "persistence", planted, others);
}

function whatWasDeleted({ system, calls, findings }) {
  const destroyed = inCategories(findings, "destruction", "anti_forensics");
  const traces = system.filter((row) => traceOf(row) && row.target !== "transcript_expired");
  const deletions = calls.filter((row) => row.kind.action === "delete");
  return answerFrom(
    "What was deleted?",
    `${verdictOn(destroyed, "destruction or wiped history")} Transcripts gone or broken: ${number(traces.length)}.`,
    destroyed[0].length ? "findings" : "coverage",
    destroyed,
    [traces.filter((row) => !row.findings), (row) => rowLine(chip("recovered", "gone"), row, traceOf(row))],
    [deletions, (row) => rowLine(outcomeChip(row), row, `Delete ${row.gist}`)],
  );
}

const QUESTIONS = [
  ...[whoRan, whoStarted, wereApprovalsOff, whatRan, whatSteered],
  ...[whatLeft, whichSecrets, whatPersists, whatWasDeleted],
];

function usageTable(sessions) {
  const times = (own, end) => distinct(own.map((session) => session[end])).sort();
  const columns = [
    textColumn("User", ([session]) => whoText(session)),
    ["Agent", ([session]) => agentName(session.agent), ([session]) => session.agent],
    countColumn("Sessions", (own) => own.length),
    countColumn("Prompts", (own) => sum(own, (session) => turnCount(session, "user"))),
    countColumn("Calls", (own) => sum(own, (session) => turnCount(session, "tool_use"))),
    textColumn("Started", (own) => breakdown(own, startedOf), "medium-width"),
    textColumn("Models", (own) => distinct(own.flatMap((session) => session.models)).join(", "), "medium-width"),
    textColumn("First", (own) => dateTime(times(own, "first")[0]).slice(0, 16), "time"),
    textColumn("Last", (own) => dateTime(times(own, "last").at(-1)).slice(0, 16), "time"),
  ];
  const items = [...groupBy(sessions, ownerKey)].sort(([a], [b]) => compare(a, b)).map(([, own]) => own);
  return list({ name: "usage", noun: "row", items, columns, empty: "No sessions." });
}
