// The one way that anything reaches the page. A string becomes a text node, never markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("button.primary", {onclick}, "Send"). Children that are null, false or empty are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

export const button = (text, onclick, kind = "") => h(`button.${kind}`, { type: "button", onclick }, text);

export const empty = (title, hint) => h(".empty", h("b", title), h("p", hint));

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const asText = (value, indent) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

/** The buttons of a switch, from {value: label}. */
export const choices = (labels, current, choose) =>
  Object.entries(labels).map(([value, label]) =>
    h("button", { type: "button", ariaPressed: String(value === current), onclick: () => choose(value) }, label),
  );

export const table = (heads, rows) =>
  rows.length > 0 &&
  h(
    "table",
    heads && h("thead", h("tr", heads.map((head) => h("th", head)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))),
  );

/** Any JSON value, as lists and rows. */
export function tree(value) {
  if (Array.isArray(value)) return h("ol", value.map((item) => h("li", tree(item))));
  if (value && typeof value === "object") {
    return h("dl", Object.entries(value).map(([name, item]) => [h("dt", name), h("dd", tree(item))]));
  }
  return h("span.text", { dir: "auto" }, asText(value));
}
