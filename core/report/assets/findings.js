// Findings, and the secrets to rotate.

const SHOWN_STEPS = 6;

const findingRoute = (finding) => (finding.rows.length ? eventRoute(finding.rows[0]) : ["finding", finding.id]);
/** A finding about a file that nothing used has no event, or only the row of a setting. */
const isDatedByFile = ({ rows, source_file: file, session_id: session, timestamp_utc: time }) =>
  Boolean(time) && (rows.length ? rows.every((row) => row.kind.time_basis === "file") : Boolean(file) && !session);
const findingsInScope = () => DATA.findings.items.filter(findingInScope);

function findingHit(finding, term) {
  const { title, why, excerpt, rule, technique, id } = finding;
  const fields = {
    title,
    why,
    excerpt,
    rule,
    technique,
    id,
    path: finding.source_file,
    category: words(finding.category),
    note: markOf(finding).note,
  };
  return recordHit(finding, fields, term) || firstOf(finding.rows, (row) => callHit(row, term));
}

function findingsView() {
  const facets = {
    severity: (finding) => finding.severity,
    category: (finding) => words(finding.category),
    verdict: verdictOf,
    ...(setting("findings.incident") && { incident: (finding) => finding.partOf?.id }),
  };
  const inOrder = setting("findings.incident")
    ? sorted(findingsInScope(), (finding) => finding.partOf?.steps.indexOf(finding) ?? -1)
    : findingsInScope();
  return [
    heading("Findings", "A finding is a rule that matched, not a verdict. Read its events in their conversation."),
    listShortfalls("findings"),
    list({ name: "findings", noun: "finding", items: inOrder, hitOf: findingHit, facets, card: findingCard }),
  ];
}

function findingView(id) {
  const finding = DATA.findingsById.get(id);
  if (!finding) return notHere("finding");
  return [h("p.crumb", link("findings", "Findings"), " / ", id), heading("Finding"), findingCard(finding)];
}

function findingCard(finding) {
  const steps = (rows) => h("ol.steps", rows.map(findingStep));
  const others = finding.rows.slice(SHOWN_STEPS);
  const title = h("h2", link(findingRoute(finding), marked(finding.title)));
  const incident = finding.partOf;
  return h(
    `article.card.finding.stop.${finding.severity}`,
    h(
      "header",
      severityChip(finding.severity),
      title,
      HAS_BASELINE && finding.new && chip("low", "new"),
      verdictChip(finding),
      finding.count > 1 && chip("plain", repeatsOf(finding)),
    ),
    h("p", marked(finding.why)),
    !isExcerptInSteps(finding) && h("pre", marked(finding.excerpt)),
    steps(finding.rows.slice(0, SHOWN_STEPS)),
    others.length > 0 && expander(`steps ${finding.id}`, plural(others.length, "more event"), () => steps(others)),
    !finding.source_file &&
      finding.count > finding.rows.length &&
      finding.rows.length > 0 &&
      h("p.quiet", `Only ${plural(finding.rows.length, "event")} of these are listed.`),
    facts({
      User: whoText(finding),
      Agent: finding.agent && agentName(finding.agent),
      Component: listed(finding.components.map(componentLink)),
      File: finding.source_file && marked(finding.source_file),
      [isDatedByFile(finding) ? "File last changed" : "Time"]:
        !finding.rows.length && dateTime(finding.timestamp_utc, finding.host),
      Category: words(finding.category),
      Technique: finding.technique,
      Rule: finding.rule,
      Id: finding.id,
      Incident:
        incident &&
        h(
          "a",
          { href: addressOf("findings", { "findings.incident": incident.id }) },
          `step ${incident.steps.findIndex(({ id }) => id === finding.id) + 1} of ${incident.steps.length}`,
        ),
    }),
    verdictControls(finding),
  );
}

/** In a file, a finding counts the places that match, which says nothing of how often they ran. */
const repeatsOf = ({ count, source_file: file, last_utc: last, host }) =>
  file ? `${plural(count, "place")} in the file` : `${plural(count, "time")}, to ${dateTime(last, host)}`;

function isExcerptInSteps({ excerpt, rows }) {
  const steps = rows.slice(0, SHOWN_STEPS).map((row) => row.call ?? row);
  const shown = steps
    .filter((row) => row.target && (isPrinting || row.gist.length <= SNIPPET_CHARACTERS))
    .map((row) => row.gist);
  const isShown = (line) => shown.some((gist) => gist.includes(line.replace(/^\u2192 |\u2026$/g, "")));
  return excerpt.split("\n").every((line) => !line || isShown(line));
}

/** A step names its call and not the output, which may hold the very secret that the excerpt masks. */
function findingStep(row) {
  const named = row.call ?? row;
  const what = distinct([words(named.kind.action), (row.call || !row.kind.action) && kindOf(row)]).join(" ");
  const target = named.target && code(traceOf(named) || named.gist);
  const head = [
    link(eventRoute(row), timeElement(row.time, row.place.host)),
    chip("plain", what),
    outcomeChip(row),
    caveats(row),
  ];
  return h("li", h("div.step", head, target), source(row));
}

const unguarded = (cell = "") => cell.replace(/^'/, ""); // secrets.csv guards its cells against formulas
const namesIn = (secret, field) => unguarded(secret[`${field}s`]).split("; ");

/** The list does not say in which guest a secret was, so that filter hides none. */
function secretsInScope() {
  const owners = filter.owners.filter(([field]) => field !== "guest");
  const isInScope = (secret) =>
    owners.every(([field, name]) => namesIn(secret, field).includes(name)) &&
    namesIn(secret, "host").some((host) => inPeriod(host, secret.first, secret.last));
  return DATA.secrets.items.filter(isInScope);
}

function secretHit(secret, term) {
  const { masked, fingerprint, names, files, sent_to: url } = secret;
  const seenBy = { host: secret.hosts, user: secret.users, agent: secret.agents, model: secret.models };
  return recordHit(seenBy, { kind: words(secret.kind), masked, fingerprint, names, path: files, url }, term);
}

function secretsView() {
  const hostOf = (secret) => DATA.rowsById.get(secret.first_event_id)?.place.host;
  const seen = (secret) => {
    const row = DATA.rowsById.get(secret.first_event_id);
    const last = secret.last !== secret.first && h("div.quiet", "last ", timeElement(secret.last, hostOf(secret)));
    return [row ? when(row) : timeElement(secret.first), last];
  };
  const value = (secret) => {
    const row = DATA.rowsById.get(secret.first_event_id);
    return [
      h("div", h("strong", marked(words(secret.kind)))),
      code(unguarded(secret.masked)),
      h("div.quiet", "fingerprint ", marked(secret.fingerprint)),
      row && isOwnerInScope(row.place) && source(row),
    ];
  };
  const witnesses = [...(HOSTS.length > 1 ? ["hosts"] : []), "users", "agents", "models"];
  const seenBy = (secret) =>
    witnesses.map((name) => h("div", h("span.quiet", `${name}: `), marked(unguarded(secret[name]) || "not recorded")));
  const trail = (secret) => [
    setting("host") && namesIn(secret, "host").length > 1 && h("div.quiet", "On all the hosts that saw it:"),
    Object.entries({ names: "name", files: "file", sent_to: "sent to", seen_in: "seen in" })
      .filter(([column]) => secret[column])
      .map(([column, label]) => h("div", h("span.quiet", `${label}: `), marked(unguarded(secret[column])))),
  ];
  const columns = [
    ["First seen", seen, (secret) => secret.first, "time"],
    ["Secret", value, (secret) => secret.kind, "wide"],
    ["What it is", trail, (secret) => secret.names, "medium-width"],
    ["Seen by", seenBy, (secret) => secret.users, "medium-width"],
  ];
  const handling = DATA.redacted
    ? "This report is redacted: each secret that was detected is replaced by its kind and fingerprint."
    : "Values are masked here, but the conversations in this file hold them whole. To share it, run again with --redact.";
  return [
    heading("Secrets to rotate", "Each distinct secret in a prompt, a call or an output, with the models that saw it."),
    h("p.notice", handling),
    setting("guest") && h("p.notice", "The guest filter does not apply here."),
    h("p", storedCredentials()),
    listShortfalls("secrets"),
    list({
      name: "secrets",
      noun: "secret",
      items: secretsInScope(),
      hitOf: secretHit,
      columns,
      facets: { kind: (secret) => words(secret.kind) },
    }),
  ];
}
