// Files that were read or changed, and the story of each, with its diffs.

const OPERATIONS = { read: "read", create: "creation", modify: "edit", delete: "deletion" };
const VIAS = { tool: "a tool", command: "a command", attachment: "an attachment" };

const fileKey = (touch) => (touch.key ??= JSON.stringify(fileRoute(touch)));
const fileRoute = ({ place, path }) => ["file", place.host, place.guest, path];
const modelOf = (touch) => touch.place.model || "not recorded";
const isChanging = (touch) => touch.operation !== "read";
const touchFacets = {
  use: (touch) => (isChanging(touch) ? "changed" : "read"),
  operation: (touch) => touch.operation,
  model: modelOf,
  via: (touch) => touch.via,
  outcome: outcomeOf,
};

function touchHit(touch, term) {
  const own = recordHit(touch.place, { path: touch.path, input: touch.diff }, term);
  return own || (term.field && term.field !== "path" && touch.row && callHit(touch.row, term));
}

const touchTime = (touch) => (touch.row ? when(touch.row) : timeElement(touch.time, touch.place.host));
const touchWord = (touch) =>
  (touch.outcome && touch.outcome !== "ok" ? `${outcomeOf(touch)} ` : "") + (OPERATIONS[touch.operation] ?? "use");
const touchCounts = (touches) => commonest(touches, touchWord).map(([word, group]) => plural(group.length, word));

function filesView() {
  const name = (touches) => [
    link(fileRoute(touches[0]), h("strong", code(touches[0].path))),
    " ",
    worstChip(touches.flatMap((touch) => touch.row ?? [])),
  ];
  const columns = [
    ["File", name, ([touch]) => touch.path, "wide"],
    ["Who", (touches) => everyone(touches.map((touch) => touch.place)), null, "who"],
    ["What", (touches) => nameList(touchCounts(touches)), (touches) => touches.length],
    ["Models", (touches) => nameList(distinct(touches.map(modelOf))), ([touch]) => modelOf(touch)],
    ["Last", (touches) => touchTime(touches.at(-1)), (touches) => touches.at(-1).time, "time"],
  ];
  const items = DATA.touches.filter(rowInScope);
  return [
    heading(
      "Files",
      "What tools, attachments and plain commands read or changed, or tried to. What a script or a program did is not known.",
    ),
    lackNotices("edits.jsonl"),
    listShortfalls("files"),
    list({ name: "files", noun: "file", items, hitOf: touchHit, keyOf: fileKey, facets: touchFacets, columns }),
  ];
}

function fileView(host, guest, path) {
  const all = DATA.touches.filter(
    (touch) => touch.path === path && touch.place.host === host && touch.place.guest === guest,
  );
  if (!all.length) return notHere("file");
  return [
    h("p.crumb", link("files", "Files"), " / ", h("bdi", path)),
    heading(path, distinct([host, guest]).join(" \u00b7 ")),
    listShortfalls("files"),
    list({
      name: "uses",
      noun: "use",
      items: all.filter(rowInScope),
      hitOf: touchHit,
      facets: touchFacets,
      card: touchCard,
    }),
  ];
}

function touchCard(touch) {
  const { row, place } = touch;
  const hasNoDiff = ["create", "modify"].includes(touch.operation) && !touch.diff && !wasStopped(touch);
  return h(
    "article.card.touch.stop",
    h(
      "header",
      touchTime(touch),
      h("strong", capital(touch.operation)),
      `by ${VIAS[touch.via] ?? touch.via}`,
      chip(touch.outcome in OUTCOMES ? touch.outcome : "plain", outcomeOf(touch)),
      row && promptLink(row),
    ),
    h("p.quiet", `${whoText(place)} \u00b7 ${place.agent} \u00b7 model ${modelOf(touch)}`),
    touch.via === "command" && row && h("pre", snippet(row.gist)),
    touch.diff && diffBlock(touch),
    hasNoDiff && h("p.quiet", "No diff: this report's input does not say what the change was."),
    row ? source(row) : h("div.source", place.source_file),
  );
}
