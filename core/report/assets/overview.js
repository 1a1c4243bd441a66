// The first screen: a responder's questions, each with a short answer and the way to its evidence.

const ANSWER_LINES = 4;

function overview() {
  const seen = {
    everything: [...census()].filter(rowInScope),
    rows: DATA.rows.filter(rowInScope),
    findings: findingsInScope(),
    secrets: secretsInScope(),
    sessions: sessionsInScope(),
    calls: DATA.calls.filter(rowInScope),
    system: DATA.rows.filter((row) => row.kind.turn_type === "system" && rowInScope(row)),
  };
  const chart = h("section.card", h("h2", "Activity by agent"), activityChart(seen.everything, seen.findings));
  const isFleet = hostsInScope().length > 1;
  return [
    heading("AI agent activity report", scopeLine(seen)),
    listShortfalls(),
    tiles(seen),
    gapsNotice(),
    hostlessNotice(),
    olderNotice(),
    h("div.lead", isFleet ? hostRanking(seen) : chart, whereToStart(seen)),
    isFleet && h("div.lead.whole", chart),
    DATA.rows.length < DATA.limits.rows &&
      h("p.notice", "Below, counts of commands and other calls cover only the rows in this page."),
    h(
      "div.answers",
      QUESTIONS.map((question) => question(seen)),
    ),
    section("Agents and users", usageTable(seen.sessions)),
  ];
}

function gapsNotice() {
  const gaps = gapsInScope();
  const line = (gap) =>
    h("div.excerpt", h("bdi", distinct([gap.host, gap.path]).join(": ")), gap.path && ": ", gap.why[0]);
  const named = isPrinting ? [] : gaps.slice(0, 2);
  const which = named.length < gaps.length && named.length ? ", among them:" : ".";
  return (
    gaps.length > 0 &&
    h(
      "div.notice.gaps",
      h("strong", "Not everything was read: "),
      tally(gaps.length, noun(gaps.length, "gap"), "coverage"),
      which,
      named.map(line),
    )
  );
}

/** Incidents, then the findings that are in none: by severity, and then by the rank of their host. */
function whereToStart({ findings }) {
  const ranks = new Map(DATA.ranking.map(({ host }, rank) => [host, rank]));
  const open = findings.filter((finding) => verdictOf(finding) !== "benign");
  const incidents = incidentsOf(open).map((each) => ({
    ...each,
    host: each.steps[0].host,
    draw: () => incidentLine(each),
  }));
  const lone = open.filter((finding) => !finding.partOf).map((each) => ({ ...each, draw: () => findingLine(each) }));
  const worst = sorted(
    [...incidents, ...lone],
    ({ severity, host }) => SEVERITIES.indexOf(severity) * ranks.size + ranks.get(host),
  );
  const told = incidentsOf(findings).length;
  const text = findings.length
    ? [
        tally(findings.length, noun(findings.length, "finding"), "findings"),
        "; ",
        tally(told, noun(told, "incident"), "incidents"),
        ".",
      ]
    : "No rule matched.";
  return answer("Where to start", text, [worst, (each) => each.draw()]);
}

function scopeLine({ everything }) {
  const dated = everything.filter(isActivity);
  const hosts = hostsInScope();
  const ends = dated.length ? [dated[0], dated.at(-1)] : [];
  const days = distinct(ends.map(({ time, place }) => dateTime(time, place.host).slice(0, 10))).join(" to ");
  return distinct([
    hosts.length > 3 ? plural(hosts.length, "host") : hosts.join(", "),
    days,
    `times in ${zoneInWords(hosts)}`,
  ]).join(" \u00b7 ");
}

function tiles({ everything, rows, findings, secrets, sessions }) {
  const tile = (href, count, label, style, isAtLeast) =>
    h(`a.tile.${count && style ? style : "calm"}`, { href }, h("strong", count, isAtLeast && "+"), label);
  const ofSeverity = (severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    const isPastTheList = SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(DATA.findings.items.at(-1)?.severity);
    const href = addressOf("findings", { "findings.severity": severity });
    return tile(
      href,
      count,
      `${severity} ${noun(count, "finding")}`,
      severity,
      isCutShort(DATA.findings) && isPastTheList,
    );
  };
  return h(
    "div.tiles",
    SEVERITIES.map(ofSeverity),
    tile(addressOf("secrets"), secrets.length, "secrets", "high", isCutShort(DATA.secrets)),
    !DATA.indicators.isAbsent &&
      tile(addressOf("indicators"), indicatorHits().length, "indicator hits", "high", isCutShort(DATA.indicators)),
    tile(addressOf("sessions"), sessions.length, "sessions", "", isCutShort(DATA.sessions)),
    tile(addressOf("events"), rows.length, "events", "", rows.length < rowCount(everything)),
    tile(addressOf("coverage"), gapsInScope().length, "gaps", "medium", isCutShort(DATA.gaps)),
  );
}

/** The numbers in `text` lead to their lists. The lines are examples, from lists that each come with their drawing. */
function answer(question, text, ...sources) {
  const lines = sources.flatMap(([items, draw]) => items.slice(0, ANSWER_LINES).map(draw));
  const isSample = sum(sources, ([items]) => items.length) > ANSWER_LINES;
  return h(
    "section.card.answer",
    h("h2", question),
    h("p", text),
    h(
      "ul",
      lines.slice(0, ANSWER_LINES).map((line) => h("li.stop", line)),
    ),
    isSample && h("p.more.quiet", `Only the first ${ANSWER_LINES} are shown here.`),
  );
}

const answerLine = (label, route, text, detail) => [
  label,
  h("div", link(route, snippet(text, 110)), h("div.quiet", detail)),
];

function ownerLine(of, time, isFileTime) {
  const names = distinct([whoText(of), of.agent]).map((name) => [nameElement(name), " \u00b7 "]);
  return [names, nameElement(dateTime(time, of.host)), isFileTime && " (file time)"];
}

const findingOwner = (finding) => ownerLine(finding, finding.timestamp_utc, isDatedByFile(finding));
const rowLine = (label, row, text = row.gist) =>
  answerLine(label, eventRoute(row), text, ownerLine(row.place, row.time, row.kind.time_basis === "file"));
const sessionLine = (label, session) =>
  answerLine(label, sessionRoute(session), sessionTitle(session), ownerLine(session, session.first));
const inCategories = (findings, ...names) => [findings.filter(({ category }) => names.includes(category)), findingLine];

const counted = (items, name, view, settings) => tally(items.length, noun(items.length, name), view, settings);

function findingsOf(findings, category, what) {
  const [found] = inCategories(findings, category);
  const count = found.length
    ? counted(found, "finding", "findings", { "findings.category": words(category) })
    : "No finding";
  return [count, ` of ${what}${isCutShort(DATA.findings) ? ", among those listed" : ""}. `];
}

const sessionsBy = (sessions, valueOf, label) =>
  sessions.length ? ["Sessions: ", tallies(sessions, valueOf, "sessions", label), ". "] : "No sessions. ";

function findingLine(finding) {
  const detail = [h("div.excerpt", code(finding.excerpt)), verdictChip(finding), findingOwner(finding)];
  return answerLine(severityChip(finding.severity), findingRoute(finding), finding.title, detail);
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
  return answer("Which agents ran, and for whom?", text, [users, line]);
}

function whoStarted({ sessions }) {
  const unattended = sessions.filter((session) => session.started && session.started !== "interactive");
  const line = (session) => sessionLine(chip("plain", session.started), session);
  return answer("Did a person or a script start them?", sessionsBy(sessions, startedOf, "started"), [unattended, line]);
}

function wereApprovalsOff({ sessions, system, findings }) {
  const off = sessions.filter((session) => session.approvals.has("off"));
  const settings = system.filter((row) => isPermission(row) && row.kind.approval === "off" && !row.place.session_id);
  const [bypasses] = inCategories(findings, "permission_bypass");
  return answer(
    "Were approvals off?",
    [sessionsBy(sessions, approvalsOf, "approvals"), findingsOf(findings, "permission_bypass", "bypassed permissions")],
    [off, (session) => sessionLine(chip("medium", "off"), session)],
    [settings, (row) => rowLine(chip("medium", "setting"), row)],
    [bypasses.filter((finding) => !finding.rows.some(isPermission)), findingLine],
  );
}

function whatRan({ calls, findings }) {
  const commands = calls.filter(isCommand);
  const outcomes = commands.length > 0 && [": ", tallies(commands, outcomeOf, "commands", "outcome")];
  const text = [
    counted(commands, "command", "commands"),
    outcomes,
    ". ",
    findingsOf(findings, "remote_code", "remote code"),
    findingsOf(findings, "intrusion", "intrusion"),
  ];
  const line = (row) => rowLine(outcomeChip(row), row);
  const denied = calls.filter((row) => row.outcome === "denied");
  const cited = sorted(
    commands.filter((row) => row.findings && row.outcome !== "denied"),
    (row) => row.findings[0].index,
    1,
  );
  const remote = inCategories(findings, "remote_code", "intrusion");
  return answer("What ran, and did it work?", text, remote, [denied, line], [cited, line]);
}

function whatSteered({ calls, findings }) {
  const injected = inCategories(findings, "prompt_injection");
  const fetched = calls.filter((row) => row.kind.action === "web");
  const web = counted(fetched, "web call", "events", { "events.action": "web", "events.kind": "call" });
  const text = [findingsOf(findings, "prompt_injection", "planted instructions"), web, "."];
  return answer("What content steered them?", text, injected, [fetched, (row) => rowLine(chip("plain", "web"), row)]);
}

function whatLeft({ calls, findings, sessions }) {
  const sent = inCategories(findings, "exfiltration");
  const aims = distinct(sent[0].flatMap((finding) => finding.rows.at(-1)?.hosts ?? []));
  const text = [
    findingsOf(findings, "exfiltration", "uploads, made or tried"),
    aims.length > 0 && ["Aimed at: ", some(aims), ". "],
    ["Calls addressed ", counted(distinct(calls.flatMap((row) => row.hosts)), "host", "hosts"), " in all."],
    sessions.length > 0 && toVendors(sessions),
  ];
  return answer("What left the host?", text, sent);
}

function toVendors(sessions) {
  const models = distinct(sessions.flatMap((session) => session.models)).sort();
  return h(
    "span.vendors",
    "Prompts, command output and the contents of files that were read also went to the models' vendors, unless a model ran locally. ",
    ["Models: ", models.length ? some(models) : "not recorded", "."],
  );
}

function whichSecrets({ secrets, findings }) {
  const text = [
    counted(secrets, "distinct secret", "secrets"),
    " seen. ",
    findingsOf(findings, "credential_access", "credential access"),
    storedCredentials(),
  ];
  const line = (secret) =>
    answerLine(
      chip("high", "rotate"),
      ["event", secret.first_event_id],
      words(secret.kind),
      unguarded(secret.masked) || secret.fingerprint,
    );
  return answer("Which secrets must be rotated?", text, [secrets, line], inCategories(findings, "credential_access"));
}

function whatPersists({ system, findings }) {
  const settings = system.filter(settingOf);
  const text = [
    findingsOf(findings, "persistence", "persistence"),
    findingsOf(findings, "component", "harmful components"),
    lackNotices("installed.jsonl").length > 0 && "Not every input says what is installed. ",
    unjudgedScripts(),
    ["Settings: ", settings.length ? tallies(settings, settingOf, "persistence", "kind") : "none", "."],
  ];
  const others = [settings.filter((row) => !row.findings), (row) => rowLine(chip("plain", settingOf(row)), row)];
  return answer("What persists?", text, inCategories(findings, "persistence", "component"), others);
}

function whatWasDeleted({ system, calls, findings, sessions }) {
  const traces = system.filter((row) => traceOf(row) && row.target !== "transcript_expired");
  const deletions = calls.filter((row) => row.kind.action === "delete");
  return answer(
    "What was deleted?",
    [
      findingsOf(findings, "destruction", "destruction"),
      findingsOf(findings, "anti_forensics", "wiped or edited history"),
      sessions.length > 0 && ["Sessions' integrity: ", tallies(sessions, integrityOf, "integrity", "result"), "."],
    ],
    inCategories(findings, "destruction", "anti_forensics"),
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
    whoColumn(([session]) => session),
    countColumn("Sessions", (own) => own.length),
    countColumn("Calls", (own) => sum(own, (session) => turnCount(session, "tool_use"))),
    textColumn("Models", (own) => distinct(own.flatMap((session) => session.models)).join(", "), "medium-width"),
    timeColumn(
      "First",
      (own) => times(own, "first")[0],
      ([session]) => session.host,
    ),
    timeColumn(
      "Last",
      (own) => times(own, "last").at(-1),
      ([session]) => session.host,
    ),
  ];
  const items = [...groupBy(sessions, ownerKey)].sort(([a], [b]) => compare(a, b)).map(([, own]) => own);
  return list({ name: "usage", noun: "row", items, columns, empty: "No sessions.", size: 25 });
}
