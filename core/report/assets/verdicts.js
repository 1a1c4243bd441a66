// Marking findings, and saving the marks as the file that --verdicts reads.

const VERDICTS = { confirmed: "high", benign: "ok" };
const DRAFTS_KEY = `doubleagent verdicts ${location.pathname}`;
const FORMULA_START = /^ *[=+\-@\t\r\n'\uff1d\uff0b\uff0d\uff20]/; // as in formats/csvcell.py

const markInReport = ({ verdict = "", note = "" }) => ({ verdict, note });
const isSameMark = (a, b) => a.verdict === b.verdict && a.note === b.note;

/** Marks made in this browser, by id. Each names the mark that it replaced, and gives way if a later run has another. */
let drafts = new Map();
let areDraftsKept = true;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    areDraftsKept = false; // the browser refuses it, or it is full
  }
}

const readDrafts = () =>
  areDraftsKept && withStorage((storage) => (drafts = new Map(JSON.parse(storage.getItem(DRAFTS_KEY)))));
const writeDrafts = () => withStorage((storage) => storage.setItem(DRAFTS_KEY, JSON.stringify([...drafts])));

/** Chromium may give a file that asks too early an empty storage, which keeps nothing. Any answer shows it is ready. */
async function readDraftsOnceReady() {
  await navigator.permissions?.query({ name: "notifications" }).catch(() => {});
  readDrafts();
}

function draftOf(finding) {
  const draft = drafts.get(finding.id);
  return draft && isSameMark(draft.replaced, markInReport(finding)) && !isSameMark(draft, draft.replaced)
    ? draft
    : null;
}

const markOf = (finding) => draftOf(finding) ?? markInReport(finding);
const verdictOf = (finding) => markOf(finding).verdict || "not marked";
const verdictChip = (finding) => markOf(finding).verdict && chip(VERDICTS[verdictOf(finding)], verdictOf(finding));

function mark(finding, changed) {
  readDrafts(); // another tab may have added some
  drafts.set(finding.id, { ...markOf(finding), ...changed, replaced: markInReport(finding), isSaved: false });
  writeDrafts();
}

function verdictControls(finding) {
  const { verdict, note } = markOf(finding);
  if (isPrinting || !finding.id) return note && h("p.prose", h("strong", "Note: "), note);
  const choice = (name) => {
    const onclick = () => {
      mark(finding, { verdict: verdict === name ? "" : name });
      render();
    };
    return h(
      "button",
      { "data-control": `${name} ${finding.id}`, "aria-pressed": String(verdict === name), onclick },
      capital(name),
    );
  };
  const oninput = ({ target }) => {
    mark(finding, { note: target.value });
    drawVerdictStatus();
  };
  const field = h("textarea", {
    rows: 1,
    placeholder: "Note",
    "aria-label": "Note",
    "data-control": `note ${finding.id}`,
    oninput,
  });
  field.value = note;
  return h("div.verdict", Object.keys(VERDICTS).map(choice), field);
}

function drawVerdictStatus() {
  const own = DATA.findings.items.map(draftOf).filter(Boolean);
  const unsaved = own.filter((draft) => !draft.isSaved).length;
  const risk = areDraftsKept ? "" : ". This browser keeps none past a reload";
  const saved = own.length > 0 && "Saved. Give the file to the next run with --verdicts";
  fill(byId("unsaved"), unsaved ? `${plural(unsaved, "mark")} not saved${risk}` : saved);
}

function verdictFile() {
  const cell = (text = "") => `"${FORMULA_START.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const own = DATA.findings.items.map((finding) => ({ ...finding, ...markOf(finding) }));
  const marks = [...own, ...DATA.otherVerdicts].filter(({ verdict, note }) => verdict || note);
  const columns = ["id", "verdict", "note", "host", "title"];
  const lines = [columns, ...marks.map((each) => columns.map((name) => cell(each[name])))];
  return `\ufeff${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}

function saveVerdicts() {
  readDrafts();
  const href = URL.createObjectURL(new Blob([verdictFile()], { type: "text/csv" }));
  h("a", { href, download: "verdicts.csv" }).click();
  for (const draft of drafts.values()) draft.isSaved = true;
  writeDrafts();
  drawVerdictStatus();
}
