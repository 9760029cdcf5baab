// What every part of the inspector uses: the server, the address, notices and a few shapes.

import { button, fill, h } from "../shared/dom.js";
import { Http } from "../shared/http.js";
import { Memory } from "../shared/memory.js";

export const $ = (id) => document.getElementById(id);

// Addresses are relative, so the page works wherever the application is mounted.
const base = new URL(".", location.href);
export const tab = new Memory(`inspector ${base.pathname}`);
export const browser = new Memory(`inspector ${base.pathname}`, "localStorage");
export const http = new Http(base, () => tab.get("key"));
export const sessionPath = (id) => `operator/sessions/${encodeURIComponent(id)}`;

/** The page's place is all after the `#`: view, shelf, q, session, turn, pane, flow and days. */
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The present address with these changes. Null takes a part away. */
export const address = (changes) =>
  `#${new URLSearchParams(Object.entries({ ...place(), ...changes }).filter(([, value]) => value))}`;

export const go = (changes) => location.assign(address(changes));

/** The same, with no entry in the browser's history. */
export const shift = (changes) => location.replace(address(changes));

export const link = (selector, changes, isCurrent, ...children) =>
  h(`a${selector}`, { href: address(changes), ariaCurrent: isCurrent ? "true" : null }, children);

/** Shown only where panes take turns. */
export const back = (label, changes, pane) => link(`.back.to-${pane}`, changes, false, `‹ ${label}`);

export const notify = (...message) =>
  fill($("notice"), message.length > 0 && [h("span", message), button("Dismiss", () => notify(), "quiet")]);

export const empty = (title, hint, ...more) => h(".empty", h("b", title), hint && h("p", hint), more);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const code = (text) => h("code", text);

export const words = (text) => h("span.text", { dir: "auto" }, text);

export const nameOf = ({ customer, id }) => customer ?? `Guest ${id.slice(0, 8)}`;

export const table = (heads, rows) =>
  rows.length > 0 &&
  h(
    "table",
    heads &&
      h(
        "thead",
        h(
          "tr",
          heads.map((head) => h("th", head)),
        ),
      ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

export const CONCERNS = {
  unknown_write: "Unknown outcome",
  stuck: "Stuck",
  error: "Error",
  flagged: "Flagged",
  rated_badly: "Rated badly",
  disputed: "Disputed",
  asked_again: "Asked again",
};
