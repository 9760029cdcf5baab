// The list of sessions, with its search and its shelves.

import { badge, button, h, refill } from "../shared/dom.js";
import { alertTo } from "./alerts.js";
import { $, CONCERNS, empty, http, link, nameOf, place, shift } from "./page.js";

const PAGE = 50;
const LONGEST_LIST = 1000;
const TYPING_MS = 250;
const SHELVES = {
  all: ["All", "No sessions yet"],
  waiting: ["Waiting", "Nobody is waiting"],
  person: ["With a person", "No session is with a person"],
  review: ["To review", "Nothing needs review"],
};

export const stateBadge = (state) =>
  ({ waiting: badge("Waiting for a person", "warn"), person: badge("With a person", "accent") })[state];

let limit = PAGE;
/** The latest answer, with what was `asked`. */
let listing = null;
let requests = 0;

function asked() {
  const { shelf, q = "" } = place();
  return { shelf: Object.hasOwn(SHELVES, shelf) ? shelf : "all", q };
}

export function showList() {
  if (document.activeElement !== $("query")) $("query").value = asked().q;
  if (JSON.stringify(asked()) === JSON.stringify(listing?.asked)) return draw();
  limit = PAGE;
  return refreshList(true);
}

/** A search is run when it is asked for, and not again with each poll. */
export async function refreshList(isAskedFor = false) {
  const wanted = asked();
  const needsRows = isAskedFor || !listing || !(wanted.q || document.hidden);
  const request = needsRows ? ++requests : null;
  const found = await http.call(
    "GET",
    `operator/inbox?${new URLSearchParams({ ...wanted, limit: needsRows ? limit : 0 })}`,
  );
  listing =
    request === requests ? { ...found, asked: wanted } : listing && { ...listing, counts: found.counts };
  alertTo(found.waiting);
  if (listing) draw();
}

function draw() {
  const { sessions, counts } = listing;
  const { shelf, q } = listing.asked;
  const shelfLink = ([name, [label]]) =>
    link(
      `.${name}`,
      { shelf: name !== "all" && name },
      name === shelf,
      label,
      counts[name] > 0 && h("b", counts[name]),
    );
  const more = () => {
    limit += PAGE;
    return refreshList(true);
  };
  keepingFocus($("shelves"), [counts, location.hash], () => Object.entries(SHELVES).map(shelfLink));
  keepingFocus($("sessions"), [sessions, location.hash, sessions.map(({ updated }) => ago(updated))], () => [
    sessions.length ? sessions.map(item) : empty(q ? "Nothing matches" : SHELVES[shelf][1]),
    sessions.length === limit && limit < LONGEST_LIST && button("Show more", more, "quiet"),
  ]);
}

function keepingFocus(list, data, drawn) {
  const focused = list.querySelector(":focus")?.className;
  const session = list.querySelector(":focus")?.dataset.session;
  refill(list, data, drawn);
  const same = [...list.children].find(
    (child) => child.className === focused && child.dataset.session === session,
  );
  same?.focus({ preventScroll: true });
}

function item(session) {
  const { id, state, concerns, said, updated } = session;
  const isOpen = id === place().session;
  const marks = [stateBadge(state), ...concerns.map((kind) => badge(CONCERNS[kind], "bad"))].filter(Boolean);
  const element = link(
    ".item",
    isOpen ? {} : { session: id, turn: null, pane: null },
    isOpen,
    h(".row", h("b", nameOf(session)), h("time.muted", { dateTime: updated }, ago(updated))),
    h("p.muted", { dir: "auto" }, said || "Nothing said yet"),
    marks.length > 0 && h(".tags", marks),
  );
  element.dataset.session = id;
  return element;
}

function ago(moment) {
  const minutes = Math.floor((Date.now() - Date.parse(moment)) / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h` : new Date(moment).toLocaleDateString();
}

let typing;

function search() {
  clearTimeout(typing);
  const q = $("query").value.trim();
  return q === asked().q ? refreshList(true) : shift({ q });
}

$("query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  return search();
};
