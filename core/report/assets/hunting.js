// Hunting across hosts: what is installed, and where indicators were seen.

const componentKey = ({ kind, name }) => JSON.stringify([kind, name]);
const componentFacets = { kind: (each) => words(each.kind), scope: (each) => each.scope };
const componentHit = (each, term) =>
  recordHit(
    each,
    {
      name: each.name,
      version: each.version,
      url: each.origin,
      path: each.source_file,
      command: each.command,
      sha256: each.sha256,
      fingerprint: each.fingerprint,
    },
    term,
  );
/** What is installed has no one time, so the period does not apply. */
const componentsInScope = () => DATA.components.items.filter(isOwnerInScope);
const absence = (name, why) => DATA[name].isAbsent && h("p.notice", `This report has no ${why}`);

function componentsView() {
  const values = (field) => (all) => distinct(all.map((each) => each[field])).join(", ");
  const name = ([{ kind, name }]) => [link(["component", kind, name], h("strong", code(name || "(no name)")))];
  const spread = (all) => [
    h("strong", `${number(all[0].hostCount)} of ${number(HOSTS.length)}`),
    h("div.quiet", some(distinct(all.map((each) => each.host)))),
  ];
  const columns = [
    ["Component", name, ([each]) => each.name, "wide"],
    textColumn("Kind", ([each]) => words(each.kind)),
    ["Hosts", spread, ([each]) => each.hostCount, "medium-width"],
    textColumn("Versions", values("version")),
    textColumn("Origin", values("origin"), "medium-width"),
  ];
  const empty = DATA.components.isAbsent ? "Not known." : "No components.";
  return [
    heading(
      "Components",
      "Agents, servers, skills, plugins and the like, the rarest first. Open one to see which hosts have it.",
    ),
    absence("components", "components.jsonl, so what is installed is not known. Run report on the evidence."),
    lackNotices("installed.jsonl"),
    listShortfalls("components"),
    list({
      name: "components",
      noun: "component",
      items: componentsInScope(),
      hitOf: componentHit,
      keyOf: componentKey,
      facets: componentFacets,
      columns,
      empty,
    }),
  ];
}

function componentView(kind, name) {
  const isIt = (each) => each.kind === kind && each.name === name;
  if (!DATA.components.items.some(isIt)) return notHere("component");
  const place = (each) => [
    h("bdi", marked(each.source_file)),
    h("div", code(each.command)),
    h(
      "div.source",
      marked(
        distinct([
          each.origin,
          each.project_path,
          each.fingerprint && `fingerprint ${each.fingerprint}`,
          each.sha256 && `SHA-256 ${each.sha256}`,
        ]).join(" \u00b7 "),
      ),
    ),
  ];
  const dated = (title, field) => [
    title,
    (each) => (each[field] ? timeElement(each[field], each.host) : "not recorded"),
    (each) => each[field],
    "time",
  ];
  const columns = [
    whoColumn((each) => each),
    ["Where", place, (each) => each.source_file, "wide"],
    textColumn("Version", (each) => each.version),
    dated("Modified", "modified_utc"),
    dated("First used", "first_used"),
    dated("Last used", "last_used"),
  ];
  const items = componentsInScope().filter(isIt);
  return [
    h("p.crumb", link("components", "Components"), " / ", h("bdi", name)),
    heading(name, `This ${words(kind)} is on ${plural(new Set(items.map((each) => each.host)).size, "host")}`),
    list({
      name: "copies",
      noun: "place",
      items,
      facets: { scope: componentFacets.scope, version: (each) => each.version },
      columns,
    }),
  ];
}

const indicatorHits = () => DATA.indicators.items.filter((each) => inScope(each, each.timestamp_utc));
const indicatorHit = (each, term) =>
  recordHit(
    each,
    { indicator: each.indicator, label: each.label, excerpt: each.excerpt, path: each.source_file },
    term,
  );

function indicatorsView() {
  const rowOf = (each) => DATA.rowsById.get(each.event_id);
  const columns = [
    [
      "Time",
      (each) => (rowOf(each) ? when(rowOf(each)) : timeElement(each.timestamp_utc, each.host)),
      (each) => each.timestamp_utc,
      "time",
    ],
    whoColumn((each) => each),
    [
      "Indicator",
      (each) => [
        h("strong", code(each.indicator)),
        h("div.quiet", marked(distinct([each.kind, each.label]).join(" \u00b7 "))),
      ],
      (each) => each.indicator,
      "medium-width",
    ],
    [
      "Seen in",
      (each) => [code(each.excerpt), rowOf(each) ? source(rowOf(each)) : h("div.source", each.source_file)],
      null,
      "wide",
    ],
  ];
  const facets = { indicator: (each) => each.indicator, kind: (each) => each.kind, label: (each) => each.label };
  const empty = DATA.indicators.isAbsent ? "None were looked for." : "No indicator was seen.";
  return [
    heading("Indicator hits", "Where an indicator from your lists appears. A mention is not yet a contact."),
    absence("indicators", "ioc_hits.jsonl. Run report with --ioc FILE."),
    listShortfalls("indicators"),
    list({ name: "indicators", noun: "hit", items: indicatorHits(), hitOf: indicatorHit, facets, columns, empty }),
  ];
}
