// The one way that anything reaches the page. A string becomes a text node, never markup.

const ARMING_MS = 500;
const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  chat: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  close: "M6 6l12 12M18 6L6 18",
  restart: "M4 4v5h5M4.6 9A8 8 0 1 1 4 13",
  send: "M12 19V5M6 11l6-6 6 6",
  good: "M8 11v9H4v-9zM8 11l4-8c2 0 3 1.5 2.5 3.5L14 9.5h4.5a2 2 0 0 1 2 2.4l-1.3 6.5a2 2 0 0 1-2 1.6H8",
  bad: "M8 13V4H4v9zM8 13l4 8c2 0 3-1.5 2.5-3.5L14 14.5h4.5a2 2 0 0 0 2-2.4l-1.3-6.5a2 2 0 0 0-2-1.6H8",
};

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

const drawnFrom = new WeakMap();

/** Draws only if `data` has changed, since drawing again takes away the focus and whatever was typed. */
export function refill(element, data, draw) {
  const look = JSON.stringify(data);
  if (drawnFrom.get(element) !== look) fill(element, draw());
  drawnFrom.set(element, look);
}

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

export const unseen = (text) => h("span.unseen", text);

export const button = (text, onclick, kind = "") => h(`button.${kind}`, { type: "button", onclick }, text);

/**
 * A button with consequences. It may appear under a pointer that is already on its way down, so it ignores
 * its first moments, the second click of a double click, and any click while `run` is under way.
 */
export function action(text, run, kind = "") {
  const arm = () => (element.ariaDisabled = null);
  const element = button(
    text,
    async (event) => {
      if (event.detail > 1 || element.ariaDisabled) return;
      element.ariaDisabled = "true";
      await Promise.resolve(run(event)).finally(arm);
    },
    kind,
  );
  element.ariaDisabled = "true";
  setTimeout(arm, ARMING_MS);
  return element;
}

export function form(submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    return submit();
  }
  return h("form", { onsubmit }, children);
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  h("button.icon.quiet", { type: "button", ariaLabel: label, title: label, onclick }, icon(name));

/** A row of buttons from {value: label}, of which one is pressed. Set its `value` to say which. */
export function toggle(ariaLabel, labels, choose) {
  const buttons = Object.entries(labels).map(([value, label]) =>
    h("button", { type: "button", value, onclick: () => choose(value) }, label),
  );
  const set = (value) => buttons.forEach((each) => (each.ariaPressed = String(each.value === value)));
  return Object.defineProperty(h(".switch", { role: "group", ariaLabel }, buttons), "value", { set });
}

export const asText = (value, indent) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

/** Any JSON value, as lists and rows. `show` puts a single value into words. */
export function tree(value, show = asText) {
  if (Array.isArray(value))
    return h(
      "ol",
      value.map((item) => h("li", tree(item, show))),
    );
  if (value && typeof value === "object") {
    return h(
      "dl",
      Object.entries(value).map(([name, item]) => [h("dt", name), h("dd", tree(item, show))]),
    );
  }
  return h("span.text", { dir: "auto" }, show(value));
}
