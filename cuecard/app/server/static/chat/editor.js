// Fields for a card's content, in its own shape, so that nobody has to edit JSON.

import { h } from "../shared/dom.js";

const isLine = (value) => typeof value === "string" && !value.includes("\n");

/** Gives an `element`, and `read`, which gives the content as edited. */
export function editor(content, label, words) {
  if (Array.isArray(content) && content.every(isLine)) {
    const lines = (text) =>
      text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
    return field(label, textarea(content.join("\n")), lines);
  }
  if (content && typeof content === "object") return group(content, label, words);
  if (typeof content === "number") {
    return field(label, h("input", { type: "number", step: "any", value: content, required: true }), Number);
  }
  if (typeof content === "boolean") {
    const option = (value) =>
      h("option", { value, selected: value === content }, words[value ? "yes" : "no"]);
    return field(label, h("select", option(true), option(false)), (text) => text === "true");
  }
  return field(label, textarea(content ?? ""), (text) => text.trim() || (content === null ? null : ""));
}

const textarea = (value) =>
  h("textarea", { value, rows: value.split("\n").length, required: value !== "", dir: "auto" });

const field = (label, input, parse) => ({
  element: h("label", h("span", label), input),
  read: () => parse(input.value),
});

function group(content, label, words) {
  const isList = Array.isArray(content);
  const parts = Object.entries(content).map(([key, value], at) => [
    key,
    editor(value, isList ? `${at + 1}` : key, words),
  ]);
  const values = () => parts.map(([key, part]) => [key, part.read()]);
  return {
    element: h(
      "fieldset",
      h("legend", label),
      parts.map(([, part]) => part.element),
    ),
    read: () => (isList ? values().map(([, value]) => value) : Object.fromEntries(values())),
  };
}
