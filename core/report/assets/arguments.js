// Making recorded text readable: a call's JSON arguments, and diffs.

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s{}[\],:"]+/g;
const JSON_START = /^\s*(\{\s*"|\[\s*[{"])/;
const DIFF_STYLES = { "+": "added", "-": "removed", "@": "hunk" };

function isJson(text) {
  try {
    return JSON_START.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/** Each value in a JSON text, with its path. It goes by tokens, since parsing drops a repeated key and rounds numbers. */
function namedValues(text) {
  const [values, open] = [[], []];
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    const level = open.at(-1);
    const path = () => open.map(({ name }) => name).join(".");
    if (token === "}" || token === "]") {
      if (!open.pop().count) values.push([path(), token === "}" ? "{}" : "[]"]);
    } else if (level?.isObject && level.count++ % 2 === 0) {
      level.name = JSON.parse(token);
    } else {
      if (level && !level.isObject) level.name = ++level.count;
      const value = token.startsWith('"') ? JSON.parse(token) : token;
      if (token === "{" || token === "[") open.push({ isObject: token === "{", count: 0 });
      else values.push([path(), value]);
    }
  }
  return values;
}

const withoutEscapes = (text) => text.replace(/\\(?:u[\da-fA-F]{4}|["\\/nrt])/g, (escape) => JSON.parse(`"${escape}"`));
/** For JSON that cannot be laid out, because it is cut or only a line of it is wanted. */
const unescaped = (text) => (JSON_START.test(text) ? withoutEscapes(text) : text);

function diffBlock({ diff, id }) {
  const [start, missing] = Array.isArray(diff) ? diff : [diff, 0];
  const lines = start
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const draw = (some) => some.map((line) => h(`span.${DIFF_STYLES[line[0]] ?? "same"}`, marked(line), "\n"));
  const gap =
    missing > 0 &&
    h("span.gap", `${plural(missing, "character")} left out of this page; files.jsonl has the whole diff`);
  const [first, rest] = [lines.slice(0, 2 * FOLD_LINES), lines.slice(2 * FOLD_LINES)];
  const isOpen = !rest.length || filter.terms.some((term) => term.isIn(start));
  return h(
    "pre.diff",
    draw(first),
    isOpen ? draw(rest) : expander(`diff ${id}`, `Show ${plural(rest.length, "more line")}`, () => draw(rest)),
    gap,
  );
}
