// What the report does not know: what could not be read, which times are guesses, and what the page leaves out.

const OLDER_INPUT =
  "Some of this report comes from the output of an older version, which did not look for gaps, guests or edited " +
  "transcripts, and saved no time zone. Run report on the evidence to have them.";
const olderNotice = () => inputsInScope().some((input) => input.isOlder) && h("p.notice", OLDER_INPUT);
/** What the run said of an earlier output, given as its input, that lacked this file. */
const lackNotices = (fileName) =>
  distinct(DATA.notes.items.map((note) => note.text).filter((text) => text.includes(`no ${fileName}`))).map((text) =>
    h("p.notice", `An input is an earlier output, and ${text}.`),
  );
const HEARD = new Set(SPEAKERS.map(ownerKey));
const SILENT_AGENTS = INSTALLED.filter((each) => !HEARD.has(ownerKey(each)));

const gapsInScope = () => DATA.gaps.items.filter(mayBeInScope);
const inputsInScope = () => DATA.inputs.filter(mayBeInScope);

/** An input that could not be opened has no host, so it may be the one that the filter names. */
function hostlessNotice() {
  const hostless = setting("host") ? DATA.gaps.items.filter((gap) => !gap.host) : [];
  const all = h("a", { href: addressOf("coverage", { host: "" }) }, plural(hostless.length, "gap"));
  return hostless.length > 0 && h("p.notice", "Besides, ", all, " of no known host may concern this one.");
}

/** The first page on paper. */
function evidenceSheet() {
  const all = inputsInScope();
  const read = all.filter((input) => input.kind !== "unreadable");
  const [files, records] = ["files", "records"].map((name) => sum(read, (input) => input[name]));
  const totals = `${plural(files, "file")} and ${plural(records, "record")}`;
  return [
    heading(
      "Evidence",
      `doubleagent ${DATA.version}. Times are in ${zoneInWords(hostsInScope())}. Secrets that were detected are masked.`,
    ),
    h(
      "p.card",
      `Read: ${number(read.length)} of ${plural(all.length, "input")}, with ${totals}. Not read: ${plural(gapsInScope().length, "gap")}. Where there is a gap, the lack of a finding proves nothing.`,
    ),
    gapsSection(),
    section("Inputs", inputsTable()),
  ];
}

function coverageView() {
  return [
    heading("Coverage", "What was read, and what was not. Where there is a gap, the lack of a finding proves nothing."),
    gapsSection(),
    section("Inputs", inputsTable(), facts({ "Tool version": DATA.version, Arguments: DATA.arguments.join(" ") })),
    coverageDetails(),
  ];
}

const coverageSheet = () => [heading("Coverage"), coverageDetails()];

function coverageDetails() {
  const everything = [...census()].filter((entry) => isOwnerInScope(entry.place));
  const traces = DATA.rows.filter((row) => traceOf(row) && isOwnerInScope(row.place));
  const traceColumns = [TIME_COLUMN, WHO_COLUMN, gistColumn("Trace")];
  return [
    section("Notes", notesTable()),
    section("Agents that left files but no rows", silentTable()),
    section(
      "Transcripts that are gone or changed",
      list({ name: "traces", noun: "trace", items: traces, columns: traceColumns }),
    ),
    section("Where times come from", timesTable(everything)),
    section("Recovered rows", recoveredTable(everything)),
    section(
      "What this page leaves out",
      h(
        "ul.card.limits",
        leftOut().map((text) => h("li", text)),
      ),
    ),
    section("Files read", shortfall(DATA.sources, "files, those with losses first", "inventory.json"), sourcesTable()),
  ];
}

const aboutGap = (gap) => [
  h("div", h("strong", h("bdi", gap.path))),
  gap.why.map((why) => h("div", why)),
  gap.advice && h("div.quiet", gap.advice),
];

function gapsSection() {
  const columns = [
    nameColumn("Host", (gap) => gap.host || "not known"),
    textColumn("Kind", (gap) => words(gap.kind)),
    ["What was not read, and why", aboutGap, (gap) => gap.path, "wide"],
  ];
  return section(
    "Gaps",
    olderNotice(),
    hostlessNotice(),
    listShortfalls("gaps"),
    list({
      name: "gaps",
      noun: "gap",
      items: gapsInScope(),
      columns,
      facets: { kind: (gap) => words(gap.kind) },
      empty: "None is known.",
    }),
  );
}

function inputsTable() {
  const agents = (input) => distinct(input.agents.map((found) => found.agent)).join(", ");
  const columns = [
    ["Input", (input) => [h("bdi", input.input), h("div.quiet", input.kind)], (input) => input.input, "wide"],
    nameColumn("Host", (input) => input.host),
    textColumn("Agents in its homes", agents, "medium-width"),
    countColumn("Files read", (input) => input.files),
    countColumn("Records", (input) => input.records),
    countColumn("Not understood", (input) => input.lost),
  ];
  return list({ name: "inputs", noun: "input", items: inputsInScope(), columns });
}

/** A note that many hosts share is listed once. */
function notesTable() {
  const columns = [
    ["Hosts", (notes) => some(distinct(notes.map((note) => note.host))), null, "medium-width"],
    textColumn("Note", ([note]) => note.text, "wide"),
  ];
  const items = DATA.notes.items.filter(mayBeInScope);
  return [
    shortfall(DATA.notes, "notes", "inventory.json"),
    list({ name: "notes", noun: "note", items, keyOf: (note) => note.text, columns }),
  ];
}

function silentTable() {
  const why = (found) =>
    found.parser
      ? "Its parser found no conversation, or a filter left it out."
      : `No parser: ${found.nothing_to_parse || "not supported"}.`;
  const columns = [
    whoColumn((found) => found),
    countColumn("Files", (found) => found.files),
    textColumn("Why", why, "wide"),
  ];
  return list({ name: "silent", noun: "agent", items: SILENT_AGENTS.filter(isOwnerInScope), columns, empty: "None." });
}

function countsTable(groups, facetName, meaningOf) {
  const columns = [
    ["Kind", ([value]) => h("a", { href: addressOf("events", { [`events.${facetName}`]: value }) }, words(value))],
    ["Rows", ([, entries]) => rowCount(entries), null, "number"],
    ["Agents", ([, entries]) => distinct(entries.map((entry) => entry.place.agent)).join(", "), null, "medium-width"],
    ["Meaning", ([value]) => meaningOf(value), null, "wide"],
  ];
  return groups.size
    ? table(
        columns,
        [...groups].map((group) => tableLine(columns, group)),
      )
    : h("p.empty", "None.");
}

function timesTable(everything) {
  const meanings = { ...TIME_BASES, record: "The record's own time.", undated: "No time is known." };
  return countsTable(
    groupBy(everything, (entry) => entry.kind.time_basis || "undated"),
    "time",
    (basis) => meanings[basis],
  );
}

function recoveredTable(everything) {
  const recovered = everything.filter((entry) => entry.kind.recovered);
  return countsTable(
    groupBy(recovered, (entry) => entry.kind.recovered),
    "recovered",
    (how) => RECOVERIES[how],
  );
}

function sourcesTable() {
  const about = (file) => [
    h("bdi", file.path),
    Object.entries(file.unknown).map(([type, count]) => chip("medium", `${number(count)} of unknown type ${type}`)),
    h("div.source", file.sha256 && `SHA-256 ${file.sha256}`),
  ];
  const columns = [
    ...(HOSTS.length > 1 ? [nameColumn("Host", (file) => file.host)] : []),
    ["File", about, (file) => file.path, "wide"],
    textColumn("Parser", (file) => file.parser, "time"),
    ...["records", "rows", "ignored", "damaged"].map((name) => countColumn(capital(name), (file) => file[name])),
  ];
  return list({ name: "sources", noun: "file", items: DATA.sources.items.filter(mayBeInScope), columns });
}

function leftOut() {
  const { rows, older, room, favouredRoom, citedRoom, notableRows, isNotableCut, findingSessionRows } = DATA.limits;
  const cut = DATA.rows.filter((row) => row.isCut).length;
  const firstNewer = DATA.rows.find((row) => row.line > older);
  const rowsText = () =>
    `The page holds ${number(DATA.rows.length)} of ${plural(rows, "row")}: all from line ${number(older + 1)} of ` +
    `timeline.jsonl (${dateTime(firstNewer.time, firstNewer.place.host)}) on. Of the earlier ones it holds those that findings and secrets cite; ` +
    `sessions with findings, the most severe first, as far as they fit in ${number(findingSessionRows)} rows; and ` +
    `${isNotableCut ? `the first ${number(notableRows)} rows of` : "all"} settings, permission changes, traces of deletion, ` +
    "recovered rows and calls to other hosts. The findings, the secrets, the chart and the counts on this view cover every " +
    "row; search and the other tables do not. To see an earlier period, run report on this folder with --since and --until.";
  const textText = () =>
    `The middle of a long text is left out on ${plural(cut, "row")}, and marked there. A row keeps ${number(room)} ` +
    `characters, a prompt or a target ${number(favouredRoom)}, and a row that a finding cites ${number(citedRoom)}. ` +
    "Search does not see what is left out; findings and secrets were drawn from the whole text.";
  return [
    older ? rowsText() : `The page holds every row: all ${number(rows)}.`,
    cut ? textText() : "Every row's text is whole.",
    "A finding's excerpt and a session's title are shortened where they end in dots; their events have the whole text.",
    isPrinting && `On paper a list ends after ${number(PRINTED_ITEMS)} items, and says so.`,
    ...listShortfalls().map((notice) => notice?.textContent),
  ].filter(Boolean);
}
