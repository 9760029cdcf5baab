// The pane that shows one turn's record: as a summary, as its path through the graph, or as JSON.

import { asText, fill, h, refill, toggle } from "../shared/dom.js";
import { $, back, empty, sessionPath, tab } from "./page.js";
import { picture } from "./picture.js";
import { summary } from "./summary.js";

const TABS = { summary: "Summary", graph: "Graph", json: "JSON" };

let shown = null;
const [wayBack, title] = [h("span"), h("h2")];
const tabs = toggle("Form of the record", TABS, (name) => {
  tab.set("record", name);
  showRecord(shown);
});
const arrow = (text, ariaLabel, way) => h("button.quiet", { ariaLabel, onclick: () => shown[way]?.() }, text);
const [earlier, later] = [arrow("‹", "Previous turn", "previous"), arrow("›", "Next turn", "next")];
fill($("record-head"), wayBack, title, tabs, h("span.arrows", earlier, later));

/**
 * Takes the `session`'s id, the `assistant`, the `turn`, its `reports`, and ways to the `previous` and
 * `next`.
 */
export function showRecord(inspected) {
  shown = inspected;
  $("record-head").hidden = !shown;
  if (!shown) {
    return refill($("record"), null, () =>
      empty("No turn selected", "Choose a turn to see what was understood, called and sent."),
    );
  }
  const { session, turn, reports, previous, next } = shown;
  const name = tab.get("record") ?? "summary";
  tabs.value = name;
  earlier.ariaDisabled = String(!previous);
  later.ariaDisabled = String(!next);
  fill(title, `Turn ${turn.number}`, h("span.muted", new Date(turn.at).toLocaleTimeString()));
  refill(wayBack, location.hash, () => back("Chat", { pane: null }, "chat"));
  return refill($("record"), [session, turn.number, turn.at, name, reports], () => {
    $("record").scrollTop = 0;
    if (name === "graph")
      return picture(`${sessionPath(session)}/turns/${turn.number}/picture`, "The turn's path", {
        atLeast: 0.6,
      });
    return name === "json" ? h("pre", asText(turn, 2)) : summary(shown);
  });
}
