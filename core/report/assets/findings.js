// Findings, and the secrets to rotate.

const SHOWN_STEPS = 6;

const findingRoute = (finding) => (finding.rows.length ? eventRoute(finding.rows[0]) : "findings");
const findingMatches = (finding) => fieldsMatch(finding) || finding.rows.some(rowMatches);

function findingsView() {
  return [
    heading("Findings", "A finding is a rule that matched, not a verdict. Read its events in their conversation."),
    listShortfalls("findings"),
    list({
      name: "findings",
      noun: "finding",
      items: DATA.findings.items.filter((finding) => findingInScope(finding) && findingMatches(finding)),
      facets: { severity: (finding) => finding.severity, category: (finding) => words(finding.category) },
      card: findingCard,
    }),
  ];
}

function findingCard(finding) {
  const steps = finding.rows.slice(0, SHOWN_STEPS).map(findingStep);
  const others = finding.rows.slice(SHOWN_STEPS);
  const repeats =
    finding.count > 1 && chip("plain", `${plural(finding.count, "time")}, to ${dateTime(finding.last_utc)}`);
  const title = h("h2", link(findingRoute(finding), marked(finding.title)));
  return h(
    `article.card.finding.stop.${finding.severity}`,
    h("header", severityChip(finding.severity), title, repeats),
    h("p", marked(finding.why)),
    !isExcerptInSteps(finding) && h("pre", marked(finding.excerpt)),
    h("ol.steps", steps),
    others.length > 0 && expander(plural(others.length, "more event"), () => h("ol.steps", others.map(findingStep))),
    facts({
      User: whoText(finding),
      Agent: agentName(finding.agent),
      Category: words(finding.category),
      Technique: finding.technique,
      Rule: finding.rule,
    }),
  );
}

function isExcerptInSteps({ excerpt, rows }) {
  const steps = rows.slice(0, SHOWN_STEPS).map((row) => row.call ?? row);
  const shown = steps.filter((row) => row.target && row.gist.length <= SNIPPET_CHARACTERS).map((row) => row.gist);
  return excerpt.split("\n").every((line) => !line || shown.includes(line.replace(/^\u2192 /, "")));
}

/** A button that gives way to what `draw` returns. */
function expander(label, draw) {
  const element = button(label, () => {
    const content = draw();
    element.replaceWith(content);
    content.tabIndex = -1;
    content.focus({ preventScroll: true });
  });
  element.className = "expander";
  return element;
}

/** A step names its call and not the output, which may hold the very secret that the excerpt masks. */
function findingStep(row) {
  const named = row.call ?? row;
  const what = [named.kind.action && words(named.kind.action), !row.isCall && kindOf(row)].filter(Boolean).join(" ");
  const target = named.target && code(traceOf(named) || named.gist);
  const head = [
    link(eventRoute(row), h("time", dateTime(row.time))),
    chip("plain", what),
    outcomeChip(row),
    caveats(row),
  ];
  return h("li", h("div.step", head, target), source(row));
}

function secretInScope(secret) {
  const names = (column) => secret[column].replace(/^'/, "").split("; "); // less the guard against formulas
  const isNamed = (name) => !filter[name] || names(`${name}s`).includes(filter[name]);
  return ["host", "user", "agent"].every(isNamed) && inPeriod(secret.first, secret.last);
}

function secretsView() {
  const firstSeen = (secret) => {
    const row = DATA.rowsById.get(secret.first_event_id);
    return row ? when(row) : dateTime(secret.first);
  };
  const value = (secret) => {
    const row = DATA.rowsById.get(secret.first_event_id);
    return [code(secret.masked), h("div.quiet", "fingerprint ", marked(secret.fingerprint)), row && source(row)];
  };
  const witnesses = [...(HOSTS.length > 1 ? ["hosts"] : []), "users", "agents", "models"];
  const seenBy = (secret) =>
    witnesses.map((name) => h("div", h("span.quiet", `${name}: `), marked(secret[name] || "not recorded")));
  const trail = (secret) =>
    Object.entries({ names: "name", files: "file", sent_to: "sent to" })
      .filter(([column]) => secret[column])
      .map(([column, label]) => h("div", h("span.quiet", `${label}: `), marked(secret[column].replace(/^'/, ""))));
  const columns = [
    ["First seen", firstSeen, (secret) => secret.first, "time"],
    textColumn("Kind", (secret) => words(secret.kind)),
    ["Value", value, null, "wide"],
    ["What it is", trail, (secret) => secret.names, "medium-width"],
    textColumn("Last seen", (secret) => dateTime(secret.last), "time"),
    textColumn("Seen in", (secret) => secret.seen_in),
    ["Seen by", seenBy, (secret) => secret.users, "medium-width"],
  ];
  const items = DATA.secrets.items.filter((secret) => secretInScope(secret) && fieldsMatch(secret));
  const handling = DATA.redacted
    ? "This report is redacted: each secret that was detected is replaced by its kind and fingerprint."
    : "Values are masked here, but the conversations in this file hold them whole. To share it, run again with --redact.";
  return [
    heading("Secrets to rotate", "Each distinct secret in a prompt, a call or an output, with the models that saw it."),
    h("p.notice", handling),
    listShortfalls("secrets"),
    list({ name: "secrets", noun: "secret", items, columns, facets: { kind: (secret) => words(secret.kind) } }),
  ];
}
