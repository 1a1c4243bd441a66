// The tables of what happened: events, commands, files, hosts and persistence.

const SETTINGS = { mcp_server: "MCP server", hook: "hook", schedule: "schedule" };

const isCommand = (row) => row.kind.action === "shell" || row.kind.action === "code";
const isChange = (row) => row.kind.action === "write" || row.kind.action === "delete";
const shownCalls = (isWanted) => DATA.calls.filter((row) => isWanted(row) && rowInScope(row) && callMatches(row));

function settingOf({ kind }) {
  if (kind.turn_type !== "system") return "";
  return SETTINGS[kind.action] ?? (kind.tool_name === "model_endpoint" ? "model endpoint" : "");
}

const TIME_COLUMN = ["Time", when, (row) => row.line, "time"];
const WHO_COLUMN = whoColumn((row) => row.place);
const OUTCOME_COLUMN = ["Outcome", (row) => [outcomeChip(row), findingChips(row)], outcomeOf];

/** The target, or the text where only that holds a search term. */
function gistColumn(title) {
  const shown = (row) => {
    const isInText = (term) => !hasTerm(term, row.target) && hasTerm(term, row.text);
    return filter.terms.some(isInText) ? row.listedText : traceOf(row) || row.gist;
  };
  return [title, (row) => [code(shown(row)), source(row)], (row) => row.gist, "wide"];
}

function eventsView() {
  const items = DATA.rows.filter((row) => rowInScope(row) && rowMatches(row));
  const kind = (row) => [kindOf(row), h("div.quiet", words(row.kind.action) || row.kind.tool_name)];
  const facets = {
    kind: kindOf,
    action: (row) => row.kind.action,
    outcome: (row) => OUTCOMES[row.outcome],
    time: (row) => row.kind.time_basis || "undated",
    recovered: (row) => row.kind.recovered,
  };
  const columns = [TIME_COLUMN, WHO_COLUMN, ["Kind", kind, kindOf], gistColumn("Event"), OUTCOME_COLUMN];
  return [
    heading("Events", "Every row, in time order. A search needs all its words; put a phrase in double quotes."),
    list({ name: "events", noun: "event", items, columns, facets }),
  ];
}

function commandsView() {
  const runner = (row) => row.kind.actor || "not recorded";
  const columns = [TIME_COLUMN, WHO_COLUMN, gistColumn("Command"), textColumn("Run by", runner), OUTCOME_COLUMN];
  const facets = { outcome: outcomeOf, "run by": runner };
  return [
    heading("Commands", "Shell commands and code, as they were requested. A denied one did not run."),
    list({ name: "commands", noun: "command", items: shownCalls(isCommand), columns, facets }),
  ];
}

/** Calls, gathered by each of the things that they name. `keysOf` gives a call's [key, label] pairs. */
function gatherCalls(calls, keysOf) {
  const groups = new Map();
  for (const row of calls) {
    for (const [key, label] of keysOf(row)) {
      if (!groups.has(key)) groups.set(key, { label, rows: [] });
      groups.get(key).rows.push(row);
    }
  }
  return [...groups.values()];
}

function gatheredColumns(title) {
  const each = ({ rows }) => list({ name: `calls ${rows[0].id}`, noun: "call", items: rows, card: callLine });
  const callLine = (row) => h("ol.steps", findingStep(row));
  const about = (group) => [
    h("strong", code(group.label)),
    group.rows.length > 1
      ? h(
          "div",
          expander(`All ${number(group.rows.length)} calls`, () => each(group)),
        )
      : source(group.rows[0]),
  ];
  const worst = ({ rows }) =>
    sorted(
      rows.flatMap((row) => row.findings ?? []),
      (finding) => finding.index,
      1,
    )[0];
  const outcomes = (group) => [
    breakdown(group.rows, outcomeOf),
    " ",
    worst(group) && severityChip(worst(group).severity),
  ];
  return [
    [title, about, (group) => group.label, "wide"],
    ["Who", ({ rows }) => [...groupBy(rows, (row) => ownerKey(row.place)).values()].map(([row]) => who(row.place))],
    countColumn("Calls", ({ rows }) => rows.length),
    ["Outcome", outcomes, (group) => worst(group)?.index ?? Infinity],
    ["First", ({ rows }) => when(rows[0]), ({ rows }) => rows[0].line, "time"],
    ["Last", ({ rows }) => when(rows.at(-1)), ({ rows }) => rows.at(-1).line, "time"],
  ];
}

function filesView() {
  const pathsOf = (row) =>
    (row.listedTarget || "(path not recorded)")
      .split("\n")
      .map((path) => {
        const isRelative = !/^([/\\~(]|\w+:)/.test(path) && row.place.project_path;
        const label = isRelative ? `${path} (project ${row.place.project_path})` : path;
        return [JSON.stringify([row.place.host, row.kind.action, label]), label];
      });
  const change = ({ rows }) => rows[0].kind.action;
  const [path, ...others] = gatheredColumns("File");
  const columns = [path, textColumn("Change", change), ...others];
  return [
    heading(
      "Files written",
      "Files that a tool call wrote or deleted, or tried to. What a command changed is under Commands.",
    ),
    list({
      name: "files",
      noun: "file",
      items: gatherCalls(shownCalls(isChange), pathsOf),
      columns,
      facets: { change },
    }),
  ];
}

function hostsView() {
  const items = gatherCalls(
    shownCalls((row) => row.hosts.length),
    (row) => row.hosts.map((host) => [host, host]),
  );
  const about =
    "Hosts that a web call or a network command addressed, whether or not it got through. " +
    "Traffic from inside scripts, package managers and MCP servers, and to the model's provider, is not seen here.";
  return [
    heading("Hosts contacted", about),
    list({ name: "hosts", noun: "host", items, columns: gatheredColumns("Host") }),
  ];
}

function persistenceView() {
  const findingOf = (row) => row.findings?.find((finding) => finding.category === "persistence");
  const isWanted = (row) =>
    (settingOf(row) || (findingOf(row) && !row.call?.findings)) && rowInScope(row) && callMatches(row);
  const kind = (row) => settingOf(row) || "call";
  const what = (row) =>
    settingOf(row) ? [capital(kind(row)), h("div.quiet", row.kind.tool_name)] : findingOf(row).title;
  const columns = [TIME_COLUMN, WHO_COLUMN, ["What", what, kind, "medium-width"], gistColumn("Target"), OUTCOME_COLUMN];
  return [
    heading(
      "Persistence",
      "Settings that run code or redirect an agent, and calls that set up something to outlast the session.",
    ),
    list({ name: "persistence", noun: "item", items: DATA.rows.filter(isWanted), columns, facets: { kind } }),
  ];
}
