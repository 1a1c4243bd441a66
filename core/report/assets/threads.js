// What led to what: the prompt behind a call, and the call that started a subagent.

const BRIEF_CHARACTERS = 200; // as much of a brief as is compared
const LATE_STAMP = 5000; // milliseconds by which an agent may stamp a call after its effect

const isFromAgent = ({ kind }) => kind.actor === "agent" && (kind.action === "context" || kind.turn_type === "user");
const isPrompt = (row) => !isFromAgent(row) && (row.kind.turn_type === "user" || row.kind.action === "slash_command");
/** What a subagent was told to do. */
const briefOf = (session) => session.rows.find((row) => row.text && (isFromAgent(row) || isPrompt(row)));

/**
 * The call that started a subagent, and how that is known. The timeline names only the parent session, so each clue
 * narrows its calls in turn. If several remain, none is named.
 */
function starterOf(session) {
  if (session.starter !== undefined) return session.starter;
  const brief = uncut(briefOf(session)?.text ?? "")
    .trim()
    .slice(0, BRIEF_CHARACTERS);
  const id = readTerm("", session.session_id, true);
  const clues = {
    "names this session": (call) =>
      hasTerm(id, call.target) || call.results?.some((result) => hasTerm(id, result.text)),
    "holds this brief": (call) => brief && (call.briefs ??= unescaped(uncut(call.text))).includes(brief),
    "is the only one open at the time": (call) =>
      call.time && call.time <= session.first && call.results?.at(-1).time >= session.first,
  };
  let calls = session.parent ? (session.parent.launches ??= session.parent.rows.filter(isLaunch)) : [];
  calls = calls.filter((call) => !(Date.parse(call.time) > Date.parse(session.first) + LATE_STAMP));
  for (const [how, fits] of Object.entries(clues)) {
    const fitting = calls.filter(fits);
    if (fitting.length === 1) return (session.starter = { call: fitting[0], how });
    if (fitting.length) calls = fitting;
  }
  return (session.starter = null);
}

const isLaunch = (row) => row.isCall && row.kind.action === "subagent" && row.outcome !== "denied";

/** For each row of a session, the latest prompt, and whether every row since then is here. */
function promptsIn(session) {
  if (session.prompts) return session.prompts;
  session.prompts = new Map();
  let [latest, sequence] = [{ prompt: null, isSure: true }, 0];
  for (const row of session.rows) {
    if (isPrompt(row)) latest = { prompt: row, isSure: true };
    else if (row.sequence !== sequence + 1) latest = { ...latest, isSure: false };
    sequence = row.sequence;
    session.prompts.set(row, latest);
  }
  return session.prompts;
}

/** A subagent works for the prompt behind the call that started it. */
function promptBehind(row) {
  let isSure = true;
  for (const seen = new Set(); row && !seen.has(row); row = starterOf(row.place.session)?.call) {
    seen.add(row);
    const latest = promptsIn(row.place.session).get(row);
    isSure &&= latest.isSure;
    if (latest.prompt) return { prompt: latest.prompt, isSure };
  }
  return null;
}

function promptLink(row) {
  const found = row.place.session_id && promptBehind(row);
  if (!found || found.prompt === row) return null;
  const label = found.isSure ? "its prompt" : "an earlier prompt (rows between are missing)";
  const title = sliceWhole(found.prompt.listedText, 0, SNIPPET_CHARACTERS);
  return h("a.to-prompt.screen", { href: addressOf(eventRoute(found.prompt)), title }, `\u2191 ${label}`);
}
