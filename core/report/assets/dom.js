"use strict";
// Building the page. Evidence reaches the document only through these functions, and only as text.

// Characters that draw nothing, or that reorder their neighbours. Line ends, tabs and the parts of an emoji stay.
const UNSEEN = new RegExp(
  String.raw`(?:(?![\n\t]|\r\n|(?<=\p{Extended_Pictographic})\uFE0F` +
    String.raw`|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D\p{Extended_Pictographic})` +
    String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]){1,1000}`,
  "gu",
);
const PRINTABLE_ASCII = /^[\x20-\x7e\n\t]*$/;
const FIRST_TAG = 0xe0000;

/** Name a run of unseen characters. Tag characters mirror ASCII and a model reads them, so they are decoded. */
function spell(run) {
  return run
    .replace(/([\u{e0020}-\u{e007e}]{2,})|[^]/gu, (character, tags) => {
      if (!tags) return `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")} `;
      return `hidden text: ${[...tags].map((tag) => String.fromCharCode(tag.codePointAt(0) - FIRST_TAG)).join("")} `;
    })
    .trimEnd();
}

/** For places that take a string and no markup. */
const spelled = (text) => text.replace(UNSEEN, (run) => `[${spell(run)}]`);

/** Split text at a global pattern, and turn each match into a node. */
function decorate(text, pattern, wrap) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(end, match.index), wrap(match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child instanceof Node) parent.append(child);
  else if (typeof child === "number") parent.append(number(child));
  else if (!child) return;
  else if (PRINTABLE_ASCII.test(child)) parent.append(child);
  else for (const part of decorate(child, UNSEEN, (run) => h("span.unseen", spell(run)))) parent.append(part);
}

/** h("a.class", {attributes}, ...children). Empty and false children are skipped. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value !== false) element.setAttribute(name, spelled(String(value)));
    }
  }
  append(element, children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
}

/** Like text.slice, but never through a surrogate pair. */
function sliceWhole(text, start, end) {
  const edge = (at) => (text.codePointAt(at - 1) > 0xffff ? at + 1 : at);
  return text.slice(edge(start), edge(end));
}

let isPrinting = false;

const byId = (id) => document.getElementById(id);
const NUMBERS = new Intl.NumberFormat("en-US");
const number = (count) => NUMBERS.format(count);
const noun = (count, name) => (count === 1 ? name : `${name}s`);
const plural = (count, name) => `${number(count)} ${noun(count, name)}`;
const words = (name) => name.replaceAll("_", " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const button = (label, onclick) => h("button", { type: "button", onclick }, label);
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const distinct = (values) => [...new Set(values)].filter(Boolean);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** A Map, because evidence can name a key "__proto__". */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

function addTo(groups, key, item) {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
