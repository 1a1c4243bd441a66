// One session as a conversation: each call with its result, and each finding at its place.

const [TURNS_DRAWN, TURNS_BEFORE] = [150, 30];
const [FOLD_LINES, FOLD_CHARACTERS] = [12, 1200];
const PROMPTERS = { person: "Prompt from a person", program: "Prompt from a program" };
const CALLERS = { person: "typed by the person", program: "run by a program" };

/** `focus` is the row to open at, if any. */
function conversation(session, focus) {
  const turns = session.rows.filter((row) => !row.call);
  const at = focus ? turns.indexOf(focus.call ?? focus) : 0;
  const branches = branchPoints(session, turns);
  const draw = (from, to) => turns.slice(from, to).map((row) => [turn(row, focus), branches.get(row)?.map(branch)]);
  let start = Math.max(0, at - TURNS_BEFORE);
  let end = start + TURNS_DRAWN;
  const [box, earlier, later] = [h("div.turns", draw(start, end)), h("p.rest"), h("p.rest")];
  const grow = (before, after) => {
    const from = Math.max(0, start - before);
    const added = [...h("div", before ? draw(from, start) : draw(end, end + after)).children];
    if (before) box.prepend(...added);
    else box.append(...added);
    [start, end] = [from, end + after];
    offerRest();
    focusOn(added.at(before ? -1 : 0));
  };
  function offerRest() {
    const rest = (count, which, show) =>
      count > 0 && [`${plural(count, `${which} turn`)} not shown. `, button("Show more", show)];
    fill(
      earlier,
      rest(start, "earlier", () => grow(TURNS_DRAWN, 0)),
    );
    fill(
      later,
      rest(turns.length - end, "later", () => grow(0, TURNS_DRAWN)),
    );
  }
  offerRest();
  const crumb = h(
    "p.crumb",
    link("sessions", "Sessions"),
    " / ",
    h("bdi", whoText(session)),
    " / ",
    agentName(session.agent),
  );
  append(crumb, [" / ", sessionTitle(session)]);
  return [crumb, sessionHeader(session), earlier, box, later];
}

function sessionHeader(session) {
  const linkTo = (other) => h("div", link(sessionRoute(other), sessionTitle(other)));
  const missing = session.total - session.rows.length;
  return [
    h("header.heading", h("h1", sessionTitle(session)), sessionChips(session)),
    h(
      "div.card",
      facts({
        User: whoText(session),
        Agent: agentName(session.agent),
        Started: session.session_id && startedOf(session),
        Channel: session.channel,
        Sender: session.sender,
        "Permission modes": session.permission_modes.join(", "),
        Models: session.models.join(", "),
        Project: session.project_path,
        Branch: distinct(session.rows.map((row) => row.place.git_branch)).join(", "),
        Time: session.first && `${dateTime(session.first)} to ${dateTime(session.last)} UTC`,
        "Session id": session.session_id,
        "Parent session": session.parent ? linkTo(session.parent) : session.parent_session_id,
        "Subagents and forks": session.children.map(linkTo),
      }),
    ),
    missing > 0 &&
      h(
        "p.notice",
        `${plural(missing, "row")} of this session are beyond the page's limit. The show command prints all.`,
      ),
  ];
}

/** For each turn, the child sessions that began after it and before the next. */
function branchPoints(session, turns) {
  const dated = session.children.filter((child) => child.first);
  return groupBy(dated, (child) => turns.findLast((row) => row.time && row.time <= child.first));
}

function branch(child) {
  const title = link(sessionRoute(child), sessionTitle(child));
  return h("p.branch.stop", `Subagent or fork, from ${dateTime(child.first)}: `, title, " ", sessionChips(child));
}

function turn(row, focus) {
  const rows = [row, ...(row.results ?? [])];
  const findings = distinct(rows.flatMap((each) => each.findings ?? [])).sort((a, b) => a.index - b.index);
  const isOpen = findings.length > 0 || rows.includes(focus);
  const body = h(
    "div.body",
    findings.map((finding) => flag(finding, rows)),
    rows.map((each) => part(each, isOpen)),
  );
  const [day, clock] = dateTime(row.time).split(" ");
  const time = h("a.clock", { href: `#${eventRoute(row)}`, tabindex: -1 }, clock, h("div.quiet", day));
  const element = h("article.turn.stop", { "data-turn": row.kind.turn_type, tabindex: -1 }, time, body);
  element.classList.toggle("focus", rows.includes(focus));
  return element;
}

/** A finding at one of its events, with the way to its next. */
function flag(finding, rows) {
  const step = finding.rows.findLastIndex((row) => rows.includes(row));
  const next = finding.rows[step + 1];
  return h(
    `p.flag.${finding.severity}`,
    severityChip(finding.severity),
    h("strong", { title: finding.why }, finding.title),
    finding.rows.length > 1 && h("span.quiet", `event ${step + 1} of ${finding.rows.length}`),
    next && link(eventRoute(next), "next \u2192"),
  );
}

function labelOf(row) {
  const { turn_type: turnType, actor, action } = row.kind;
  if (turnType === "user") return PROMPTERS[actor] ?? "Prompt, sender not recorded";
  if (row.isCall) return capital(words(action || "call"));
  if (turnType === "tool_result" && !row.call) return "Result, without its call";
  if (turnType === "system") return traceOf(row) || (action ? `System: ${words(action)}` : "System");
  return capital(kindOf(row));
}

function part(row, isOpen) {
  const { kind } = row;
  const isProse = ["user", "assistant", "thinking"].includes(kind.turn_type);
  const head = h(
    "header",
    h("strong", labelOf(row)),
    !row.call && h("span.quiet", kind.tool_name || (kind.turn_type === "assistant" && kind.model)),
    row.isCall && kind.actor in CALLERS && chip("medium", CALLERS[kind.actor]),
    row.call ? h("span.quiet", dateTime(row.time)) : outcomeChip(row),
    !row.call && approvalChip(row),
    caveats(row),
  );
  return h(
    "div.part",
    head,
    row.target && !traceOf(row) && folded(row, row.target, "pre.target", isOpen),
    row.text &&
      ((row.isCall && namedArguments(row, isOpen)) || folded(row, row.text, isProse ? "div.prose" : "pre", isOpen)),
    h("div.source", `${sourceText(row)} \u00b7 event ${row.id}`),
  );
}

function approvalChip(row) {
  const approval = row.kind.approval || row.results?.find((result) => result.kind.approval)?.kind.approval;
  if (!approval) return null;
  if (isPermission(row)) return chip(approval === "off" ? "medium" : "plain", `approvals ${approval}`);
  return chip("plain", `decided by a ${approval}`);
}

/** A call's arguments by name, with their real line ends, less the one that its target already shows. */
function namedArguments(row, isOpen) {
  const value = (each) => folded(row, typeof each === "string" ? each : JSON.stringify(each), "pre", isOpen);
  const others = exactEntries(row.text)?.filter(([, each]) => !each || each !== row.target);
  return (
    others &&
    h(
      "dl.arguments",
      others.map(([name, each]) => [h("dt", marked(name)), h("dd", value(each))]),
    )
  );
}

/** The entries of a JSON object, or null where parsing would change it: a repeated key, a number too long. */
function exactEntries(text) {
  if (typeof text !== "string" || !text.startsWith("{")) return null;
  try {
    const parsed = JSON.parse(text);
    return JSON.stringify(parsed).replace(/\s/g, "") === text.replace(/\s/g, "") ? Object.entries(parsed) : null;
  } catch {
    return null;
  }
}

/** A block of text. A long one shows its start until asked, unless it holds a search term. */
function folded(row, text, selector, isOpen) {
  const whole = () => h(selector, typeof text === "string" ? marked(text) : withGap(row, text));
  const flat = typeof text === "string" ? text : text[0];
  const start = sliceWhole(flat, 0, FOLD_CHARACTERS).split("\n", FOLD_LINES).join("\n");
  if (isOpen || flat.trimEnd().length <= start.length || filter.terms.some((term) => hasTerm(term, text)))
    return whole();
  const preview = h(selector, start);
  const length = typeof text === "string" ? text.length : text[0].length + text[1] + text[2].length;
  const unfold = () => {
    preview.remove();
    return whole();
  };
  return [preview, expander(`Show the rest (${plural(length - start.length, "character")})`, unfold)];
}

function withGap(row, [start, missing, end]) {
  const gap = `${plural(missing, "character")} left out of this page; line ${row.line} of timeline.jsonl has the whole text`;
  return [marked(start), h("span.gap", gap), marked(end)];
}

function focusOn(element) {
  if (!element) return;
  if (!element.matches("a")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}
