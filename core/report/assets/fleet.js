// Where to start in a fleet: hosts by what happened on them, findings told as incidents, and guests.

const RANKED_HOSTS = 6;

function hostRanking({ findings }) {
  const [byHost, gaps] = [findings, gapsInScope()].map((items) => groupBy(items, (each) => each.host));
  const ofSeverity = (severity) => {
    const count = ({ host }) => (byHost.get(host) ?? []).filter((finding) => finding.severity === severity).length;
    return tallyColumn(
      capital(severity),
      count,
      () => "findings",
      ({ host }) => ({ host, "findings.severity": severity }),
    );
  };
  const columns = [
    ["Host", ({ host }) => h("a", { href: addressOf("overview", { host }) }, nameElement(host)), ({ host }) => host],
    textColumn("What happened", ({ reason }) => reason, "wide"),
    ...SEVERITIES.map(ofSeverity),
    tallyColumn(
      "Gaps",
      ({ host }) => gaps.get(host)?.length ?? 0,
      () => "coverage",
      ({ host }) => ({ host }),
    ),
  ];
  const items = DATA.ranking.filter(({ host }) => host);
  const isNarrowed = describeScope().some(Boolean);
  return h(
    "section.card",
    h("h2", "Hosts, the worst first"),
    isNarrowed && h("p.quiet", "The order and its reasons come from all findings; the numbers obey the filters."),
    list({ name: "ranking", noun: "host", items, columns, size: RANKED_HOSTS }),
  );
}

/** An incident is shown whole if any of its steps is. */
const incidentsOf = (findings) => {
  const shown = new Set(findings);
  return DATA.incidents.filter(({ steps }) => steps.some((step) => shown.has(step)));
};
const wasStopped = ({ outcome }) => outcome === "error" || outcome === "denied";
const stepWord = (step) => words(step.category) + (wasStopped(step) ? ` (${OUTCOMES[step.outcome]})` : "");

/** Each kind of step once. An attempt is told only where none of its kind got through. */
function storyOf({ steps, severity }) {
  // Several rules about one setting are no sequence.
  if (steps.every(isDatedByFile)) return (steps.find((step) => step.severity === severity) ?? steps[0]).title;
  const done = new Set(steps.filter((step) => !wasStopped(step)).map((step) => step.category));
  const told = steps.filter((step) => !(wasStopped(step) && done.has(step.category)));
  return capital(distinct(told.map(stepWord)).join(" \u2192 "));
}

const incidentHit = ({ steps }, term) => firstOf(steps, (step) => findingHit(step, term));

function incidentLine(incident) {
  const [first] = incident.steps;
  const title = h("a", { href: addressOf("findings", { "findings.incident": incident.id }) }, storyOf(incident));
  const detail = [plural(incident.steps.length, "finding"), " \u00b7 ", findingOwner(first)];
  return [severityChip(incident.severity), h("div", title, h("div.quiet", detail))];
}

function incidentsView() {
  const step = (finding) =>
    h(
      "li",
      h(
        "div.step",
        link(findingRoute(finding), timeElement(finding.timestamp_utc, finding.host)),
        isDatedByFile(finding) && caveats(FILE_DATED),
        severityChip(finding.severity),
        verdictChip(finding),
        link(["finding", finding.id], marked(finding.title)),
      ),
      code(finding.excerpt),
    );
  const card = (incident) =>
    h(
      `article.card.finding.stop.${incident.severity}`,
      h("header", incidentLine(incident)),
      h("ol.steps", incident.steps.map(step)),
    );
  return [
    heading(
      "Incidents",
      "Findings that cite one event, or follow closely in one session and its subagents, in the order that they happened.",
    ),
    listShortfalls("findings"),
    list({ name: "incidents", noun: "incident", items: incidentsOf(findingsInScope()), hitOf: incidentHit, card }),
  ];
}

const guestKey = ({ host, guest }) => JSON.stringify([host, guest]);

function guestsView() {
  const counted = (title, view, items) => {
    const groups = groupBy(
      items.filter((each) => each.guest),
      guestKey,
    );
    return tallyColumn(
      title,
      ([of]) => groups.get(guestKey(of))?.length ?? 0,
      () => view,
      ([{ host, guest }]) => ({ host, guest }),
    );
  };
  const names = (field) => (all) => distinct(all.map((of) => of[field])).join(", ");
  const columns = [
    textColumn("Guest", ([of]) => of.guest, "wide"),
    nameColumn("Host", ([of]) => of.host),
    textColumn("Users", names("user")),
    textColumn("Agents", names("agent"), "medium-width"),
    counted("Findings", "findings", findingsInScope()),
    counted("Sessions", "sessions", sessionsInScope()),
    counted(
      "Events",
      "events",
      DATA.rows.filter(rowInScope).map((row) => row.place),
    ),
  ];
  const items = OWNERS.filter((of) => of.guest && isOwnerInScope(of));
  return [
    heading(
      "Guests",
      "Containers, WSL distributions and virtual machines inside the hosts that hold an agent's files.",
    ),
    h("p.notice", "A guest that was not read is not listed here. ", link("coverage", "Coverage"), " has it as a gap."),
    olderNotice(),
    list({ name: "guests", noun: "guest", items, keyOf: guestKey, columns }),
  ];
}
