// What the report does not know: what could not be read, which times are guesses, and what the page leaves out.

const lostRecords = (file) => file.damaged + sum(Object.values(file.unknown), Number);
const WARNINGS = DATA.notes.items.filter((note) => note.text.startsWith("WARNING"));
const LOSSY_SOURCES = DATA.sources.items.filter(lostRecords);
const UNPARSED_AGENTS = [...groupBy(DATA.unparsed.items, ownerKey).values()];
const SILENT_AGENTS = silentAgents();

/** The agents that left files in a home and gave no row. */
function silentAgents() {
  const heard = new Set(OWNERS.map(ownerKey));
  const found = DATA.inputs.flatMap(({ host, agents }) => agents.map((each) => ({ ...each, host })));
  return found.filter((each) => !heard.has(ownerKey(each)));
}

function gapCount() {
  const unread = [...DATA.unparsed.items, ...SILENT_AGENTS.filter((found) => !found.parser && !found.nothing_to_parse)];
  return DATA.problems.total + WARNINGS.length + LOSSY_SOURCES.length + distinct(unread.map(ownerKey)).length;
}

function coverageView() {
  const everything = [...census()];
  const traces = DATA.rows.filter(traceOf);
  const traceColumns = [TIME_COLUMN, WHO_COLUMN, gistColumn("Trace")];
  return [
    heading("Coverage", "What was read, and what was not. Where there is a gap, the lack of a finding proves nothing."),
    section("Inputs", inputsTable(), facts({ "Tool version": DATA.version, Arguments: DATA.arguments?.join(" ") })),
    section("Problems", messages("problems", "problem")),
    section("Notes", messages("notes", "note")),
    section("Agents that left files but no rows", silentTable()),
    section(
      "Transcript-like files that no parser read",
      shortfall(DATA.unparsed, "files", "inventory.json"),
      unparsedTable(),
    ),
    section("Transcripts that are gone", list({ name: "traces", noun: "trace", items: traces, columns: traceColumns })),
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

function inputsTable() {
  const agents = (input) => distinct(input.agents.map((found) => found.agent)).join(", ");
  const columns = [
    textColumn("Input", (input) => input.input, "wide"),
    textColumn("Kind", (input) => input.kind),
    textColumn("Host", (input) => input.host),
    textColumn("Agents in its homes", agents, "medium-width"),
    countColumn("Files read", (input) => input.files),
    countColumn("Records", (input) => input.records),
    countColumn("Not understood", (input) => input.lost),
  ];
  return list({ name: "inputs", noun: "input", items: DATA.inputs, columns });
}

function messages(name, noun) {
  const columns = [textColumn("Host", (item) => item.host), textColumn(capital(noun), (item) => item.text, "wide")];
  return [shortfall(DATA[name], name, "inventory.json"), list({ name, noun, items: DATA[name].items, columns })];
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
  return list({ name: "silent", noun: "agent", items: SILENT_AGENTS, columns, empty: "None." });
}

function unparsedTable() {
  const paths = (files) =>
    h(
      "div",
      files.map((file) => h("div.source", file.path)),
    );
  const some = (files) => [
    paths(files.slice(0, 5)),
    files.length > 5 && expander(`${number(files.length - 5)} more`, () => paths(files.slice(5))),
  ];
  const columns = [
    whoColumn(([file]) => file),
    countColumn("Files", (files) => files.length),
    ["Paths", some, null, "wide"],
  ];
  return list({ name: "unparsed", noun: "agent", items: UNPARSED_AGENTS, columns, empty: "None." });
}

function countsTable(groups, facetName, meaningOf) {
  const columns = [
    ["Kind", ([value]) => link(`events/${facetName}=${value}`, words(value))],
    countColumn("Rows", ([, entries]) => rowCount(entries)),
    ["Agents", ([, entries]) => distinct(entries.map((entry) => entry.place.agent)).join(", "), null, "medium-width"],
    ["Meaning", ([value]) => meaningOf(value), null, "wide"],
  ];
  return groups.size ? table(columns, [...groups]) : h("p.empty", "None.");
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
    ...(HOSTS.length > 1 ? [textColumn("Host", (file) => file.host)] : []),
    ["File", about, (file) => file.path, "wide"],
    textColumn("Parser", (file) => file.parser, "time"),
    ...["records", "rows", "ignored", "damaged"].map((name) => countColumn(capital(name), (file) => file[name])),
  ];
  return list({ name: "sources", noun: "file", items: DATA.sources.items, columns });
}

function leftOut() {
  const { rows, older, room, favouredRoom, citedRoom, notableRows, isNotableCut, findingSessionRows } = DATA.limits;
  const cut = DATA.rows.filter((row) => row.isCut).length;
  const firstNewer = DATA.rows.find((row) => row.line > older);
  const rowsText = () =>
    `The page holds ${number(DATA.rows.length)} of ${plural(rows, "row")}: all from line ${number(older + 1)} of ` +
    `timeline.jsonl (${dateTime(firstNewer.time)}) on. Of the earlier ones it holds those that findings and secrets cite; ` +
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
    cut ? textText() : "No text is cut.",
    ...listShortfalls().map((notice) => notice?.textContent),
  ].filter(Boolean);
}
