// The tables of what happened: events, commands, hosts and persistence.

const SETTINGS = { mcp_server: "MCP server", hook: "hook", schedule: "schedule" };

const isCommand = (row) => row.kind.action === "shell" || row.kind.action === "code";
const callsInScope = (isWanted) => DATA.calls.filter((row) => isWanted(row) && rowInScope(row));

function settingOf({ kind }) {
  if (kind.turn_type !== "system") return "";
  return SETTINGS[kind.action] ?? (kind.tool_name === "model_endpoint" ? "model endpoint" : "");
}

const TIME_COLUMN = ["Time", when, (row) => row.line, "time"];
const WHO_COLUMN = whoColumn((row) => row.place);
const OUTCOME_COLUMN = ["Outcome", (row) => [outcomeChip(row), worstChip([row])], outcomeOf];

const gistColumn = (title) => [
  title,
  (row) => [code(traceOf(row) || row.gist), source(row)],
  (row) => row.gist,
  "wide",
];

function eventsView() {
  const items = DATA.rows.filter(rowInScope);
  const kind = (row) => [kindOf(row), h("div.quiet", words(row.kind.action) || row.kind.tool_name)];
  const facets = {
    kind: kindOf,
    action: (row) => row.kind.action,
    outcome: (row) => !row.call && OUTCOMES[row.outcome], // a call and its result ended once
    time: (row) => row.kind.time_basis || "undated",
    recovered: (row) => row.kind.recovered,
  };
  const columns = [TIME_COLUMN, WHO_COLUMN, ["Kind", kind, kindOf], gistColumn("Event"), OUTCOME_COLUMN];
  return [
    heading("Events", "Every row, in time order. A search needs all its words; put a phrase in double quotes."),
    list({ name: "events", noun: "event", items, hitOf: rowHit, columns, facets }),
  ];
}

function commandsView() {
  const runner = (row) => row.kind.actor || "not recorded";
  const columns = [TIME_COLUMN, WHO_COLUMN, gistColumn("Command"), textColumn("Run by", runner), OUTCOME_COLUMN];
  const facets = { outcome: outcomeOf, "run by": runner };
  return [
    heading("Commands", "Shell commands and code, as they were requested. A denied one did not run."),
    list({ name: "commands", noun: "command", items: callsInScope(isCommand), hitOf: callHit, columns, facets }),
  ];
}

/** Each host that a call addressed, with the call. */
const contactsInScope = () =>
  callsInScope((row) => row.hosts.length).flatMap((row) => row.hosts.map((name) => ({ name, row })));

function hostsView() {
  const rowsOf = (contacts) => contacts.map(({ row }) => row);
  const columns = [
    ["Host", ([{ name }]) => link(["contacted", name], h("strong", code(name))), ([{ name }]) => name, "wide"],
    ["Who", (contacts) => everyone(contacts.map(({ row }) => row.place)), null, "who"],
    tallyColumn(
      "Calls",
      (contacts) => contacts.length,
      ([{ name }]) => ["contacted", name],
    ),
    ["Outcome", (contacts) => [breakdown(rowsOf(contacts), outcomeOf), " ", worstChip(rowsOf(contacts))]],
    ["First", ([{ row }]) => when(row), ([{ row }]) => row.line, "time"],
    ["Last", (contacts) => when(contacts.at(-1).row), (contacts) => contacts.at(-1).row.line, "time"],
  ];
  const about =
    "Hosts that a web call or a network command addressed, whether or not it got through. " +
    "Traffic from inside scripts, package managers and MCP servers, and to the model's provider, is not seen here.";
  const hitOf = ({ row }, term) => callHit(row, term);
  return [
    heading("Hosts contacted", about),
    list({ name: "hosts", noun: "host", items: contactsInScope(), hitOf, keyOf: ({ name }) => name, columns }),
  ];
}

function contactedView(name = "") {
  const items = callsInScope((row) => row.hosts.includes(name));
  const columns = [TIME_COLUMN, WHO_COLUMN, gistColumn("Call"), OUTCOME_COLUMN];
  return [
    h("p.crumb", link("hosts", "Hosts contacted"), " / ", h("bdi", name)),
    heading(name || "No such host", "The calls that addressed it."),
    list({ name: "calls", noun: "call", items, hitOf: callHit, columns, facets: { outcome: outcomeOf } }),
  ];
}

function persistenceView() {
  const findingOf = (row) => row.findings?.find((finding) => finding.category === "persistence");
  const isWanted = (row) => (settingOf(row) || (findingOf(row) && !row.call?.findings)) && rowInScope(row);
  const kind = (row) => settingOf(row) || "call";
  const what = (row) =>
    settingOf(row) ? [capital(kind(row)), h("div.quiet", row.kind.tool_name)] : findingOf(row).title;
  const columns = [TIME_COLUMN, WHO_COLUMN, ["What", what, kind, "medium-width"], gistColumn("Target"), OUTCOME_COLUMN];
  return [
    heading(
      "Persistence",
      "Settings that run code or redirect an agent, and calls that set up something to outlast the session.",
    ),
    list({
      name: "persistence",
      noun: "item",
      items: DATA.rows.filter(isWanted),
      hitOf: callHit,
      columns,
      facets: { kind },
    }),
  ];
}
