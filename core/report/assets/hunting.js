// Hunting across hosts: what is installed, and where indicators were seen.

const componentKey = ({ kind, name }) => JSON.stringify([kind, name]);
const componentLink = ({ kind, name }) => link(["component", kind, name], code(name || "(no name)"));
const hasAbsentScripts = (component) => component.absent_scripts.length > 0;
const componentFacets = {
  kind: (each) => words(each.kind),
  scope: (each) => each.scope,
  findings: (each) => each.findings[0]?.severity,
  scripts: (each) => hasAbsentScripts(each) && "not judged",
};

function componentHit(each, term) {
  const { name, version, origin: url, source_file: path, command, sha256, fingerprint } = each;
  return recordHit(each, { name, version, url, path, command, sha256, fingerprint }, term);
}

/** What is installed has no one time, so the period does not apply. A file that names no agent serves any. */
const componentsInScope = () =>
  DATA.components.items.filter((each) => isOwnerInScope({ ...each, agent: each.agent || setting("agent") }));
const absence = (name, why) => DATA[name].isAbsent && h("p.notice", `This report has no ${why}`);

/** A sentence that leads to the components with one value of a facet, if there are any. */
function componentsNote(label, value, name, rest) {
  const found = componentsInScope().filter((each) => componentFacets[label](each) === value);
  const count = new Set(found.map(componentKey)).size;
  return count > 0 && [tally(count, noun(count, name), "components", { [`components.${label}`]: value }), rest];
}

const storedCredentials = () =>
  componentsNote(
    "kind",
    "credential",
    "credential type",
    " in the agents' own files: rotate those too if a host was breached. ",
  );
const unjudgedScripts = () =>
  componentsNote(
    "scripts",
    "not judged",
    "component",
    " with a script that is not in the evidence, and was not judged. ",
  );

function componentsView() {
  const values = (field) => (all) => distinct(all.map((each) => each[field])).join(", ");
  const name = (all) => [
    componentLink(all[0]),
    " ",
    worstChip(all),
    all.some(hasAbsentScripts) && chip("medium", "script not judged"),
  ];
  const spread = (all) => [
    h("strong", `${number(all[0].hostCount)} of ${number(HOSTS.length)}`),
    h("div.quiet", some(distinct(all.map((each) => each.host)), 2)),
  ];
  const columns = [
    ["Component", name, ([each]) => each.name, "wide"],
    textColumn("Kind", ([each]) => words(each.kind)),
    ["Hosts", spread, ([each]) => each.hostCount, "medium-width"],
    textColumn("Versions", values("version")),
    textColumn("Origin", values("origin"), "medium-width"),
  ];
  const weight = ({ findings: [worst] }) => SEVERITIES.indexOf(worst?.severity ?? "low"); // any server has a low one
  return [
    heading(
      "Components",
      "Agents, servers, skills, plugins and the like: those with a high or medium finding first, then the rarest.",
    ),
    absence("components", "components.jsonl, so what is installed is not known. Run report on the evidence."),
    lackNotices("installed.jsonl"),
    listShortfalls("components"),
    list({
      name: "components",
      noun: "component",
      items: sorted(componentsInScope(), weight),
      hitOf: componentHit,
      keyOf: componentKey,
      facets: componentFacets,
      columns,
      empty: DATA.components.isAbsent ? "Not known." : "No components.",
    }),
  ];
}

function componentPlace(each) {
  const details = [
    each.origin,
    each.project_path,
    each.fingerprint && `fingerprint ${each.fingerprint}`,
    each.sha256 && `SHA-256 ${each.sha256}`,
  ];
  return [
    h("bdi", each.source_file),
    each.command && h("pre", each.command),
    each.scripts.map((path) => h("div.quiet", `Script judged: ${path}`)),
    each.absent_scripts.map((path) => h("div", chip("medium", "not in the evidence"), h("bdi", path))),
    h("div.source", distinct(details).join(" \u00b7 ")),
  ];
}

function componentUse({ sessions, first_used: first, last_used: last, host }) {
  if (!sessions && !first) return "none recorded";
  const times = distinct([first, last]).map((stamp, index) => h("div", index > 0 && "to ", timeElement(stamp, host)));
  return [sessions > 0 && plural(sessions, "session"), times];
}

function componentView(kind, name) {
  const isIt = (each) => each.kind === kind && each.name === name;
  if (!DATA.components.items.some(isIt)) return notHere("component");
  const modified = ({ modified_utc: stamp, host }) => (stamp ? timeElement(stamp, host) : "not recorded");
  const columns = [
    whoColumn((each) => each),
    ["Where", componentPlace, (each) => each.source_file, "wide"],
    textColumn("Version", (each) => each.version),
    ["File changed", modified, (each) => each.modified_utc, "time"],
    ["Use", componentUse, (each) => each.first_used],
  ];
  const items = componentsInScope().filter(isIt);
  const facets = { scope: componentFacets.scope, version: (each) => each.version };
  const about =
    `This ${words(kind)} is on ${plural(new Set(items.map((each) => each.host)).size, "host")}. ` +
    "No recorded use is no all-clear: transcripts expire, and few agents record what they load.";
  const findings = findingsAbout(items);
  return [
    h("p.crumb", link("components", "Components"), " / ", h("bdi", name)),
    heading(name || "(no name)", about),
    list({ name: "copies", noun: "place", items, facets, columns }),
    findings.length > 0 &&
      section("Findings", list({ name: "findings", noun: "finding", items: findings, card: findingCard })),
  ];
}

const FOUND_IN = {
  setting: "a setting",
  component: "a component",
  hash: "a file's hash",
  name: "a file's name",
  text: "a file's text",
};

const indicatorHits = () => DATA.indicators.items.filter((each) => inScope(each, each.timestamp_utc));
const rowOfHit = (each) => DATA.rowsById.get(each.event_id);
const foundIn = (each) => FOUND_IN[each.found_in] ?? `a ${rowOfHit(each) ? kindOf(rowOfHit(each)) : "row"}`;

function indicatorHit(each, term) {
  const { indicator, label, excerpt, source_file: path } = each;
  return recordHit(each, { indicator, label, excerpt, path }, term);
}

/** How far a silence reaches. The notes name other hosts' files, so a filter leaves only the way to them. */
function reachOfSearch() {
  const lines = groupBy(DATA.indicators.reach, (line) => line.startsWith("note: "));
  const [totals, notes] = [lines.get(false) ?? [], lines.get(true) ?? []];
  const unfiltered = h("a", { href: address(["indicators"], []) }, plural(notes.length, "note"));
  const shown =
    filter.owners.length && notes.length
      ? [[unfiltered, " on the search's limits may concern what is shown here."]]
      : notes.map((note) => capital(note.slice("note: ".length)));
  const items = [...totals.map(capital), ...shown].map((line) => h("li", line));
  return totals.length > 0 && h("div.card", h("h2", "What was searched, in the whole report"), h("ul.reach", items));
}

function indicatorsView() {
  const time = (each) => (rowOfHit(each) ? when(rowOfHit(each)) : fileTime(each.timestamp_utc, each.host));
  const listedAs = (each) => [
    h("strong", code(each.indicator)),
    h("div.quiet", marked(distinct([each.kind, each.label]).join(" \u00b7 "))),
  ];
  const seen = (each) => {
    const row = rowOfHit(each);
    return [
      h("div", h("span.quiet", `${capital(foundIn(each))} `), row?.isCall && outcomeChip(row)),
      h("code", marked(each.excerpt)),
      row ? source(row) : h("div.source", each.source_file),
    ];
  };
  const columns = [
    ["Time", time, (each) => each.timestamp_utc, "time"],
    whoColumn((each) => each),
    ["Indicator", listedAs, (each) => each.indicator, "medium-width"],
    ["Seen in", seen, foundIn, "wide"],
  ];
  const facets = { indicator: (each) => each.indicator, label: (each) => each.label, "seen in": foundIn };
  const none = DATA.indicators.total ? "No hit matches." : "No indicator was seen in what was searched.";
  const empty = DATA.indicators.isAbsent ? "None were looked for." : none;
  return [
    heading("Indicator hits", "Where an indicator from your lists appears. A mention is not yet a contact."),
    absence("indicators", "ioc_hits.jsonl. Run report with --ioc FILE."),
    reachOfSearch(),
    listShortfalls("indicators"),
    list({ name: "indicators", noun: "hit", items: indicatorHits(), hitOf: indicatorHit, facets, columns, empty }),
  ];
}
