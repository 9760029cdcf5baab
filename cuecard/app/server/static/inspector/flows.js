// Each flow and repair pattern, as a picture.

import { h, refill } from "../shared/dom.js";
import { $, back, empty, link, place } from "./page.js";
import { picture } from "./picture.js";

const KINDS = {
  question: "Question",
  confirmation: "Confirmation or card",
  tool: "Tool",
  response: "Response",
  flow: "Other flow",
  branch: "Branch or value",
};

export function showFlows({ flows, colours }) {
  const asked = flows.find((flow) => flow.id === place().flow);
  const flow = asked ?? flows.find((each) => each.offered) ?? flows[0];
  const item = ({ id, title, offered }) =>
    link(
      ".item",
      { flow: id },
      id === flow.id,
      h(offered ? "b" : "span", offered ? title : id),
      offered && h("p.muted", id),
    );
  const group = (title, members) => members.length > 0 && [h("h2.label", title), members.map(item)];
  const hadFocus = $("flows").matches(":focus-within");
  $("flows-view").dataset.pane = asked ? "chat" : "list";
  refill($("flows"), location.hash, () => [
    group(
      "Flows",
      flows.filter((each) => each.offered),
    ),
    group(
      "Patterns and inner flows",
      flows.filter((each) => !each.offered),
    ),
  ]);
  if (hadFocus) $("flows").querySelector("[aria-current]").focus();
  refill($("flow"), location.hash, () => (flow ? drawn(flow, colours) : empty("No flows")));
}

function drawn({ id, title, description }, colours) {
  const entry = ([kind, label]) => {
    const swatch = h("i");
    [swatch.style.background, swatch.style.borderColor] = colours[kind];
    return h("li", swatch, label);
  };
  const legend = h("ul.legend", { ariaLabel: "Legend" }, Object.entries(KINDS).map(entry));
  return [
    h(
      ".head",
      back("Flows", { flow: null }, "list"),
      h("h2", { title: description }, title, h("span.muted", description)),
    ),
    picture(`operator/flows/${encodeURIComponent(id)}/picture`, `The flow ${id}`, { legend }),
  ];
}
