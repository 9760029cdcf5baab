// The API's reference, drawn from its OpenAPI description.

import { $, badge, fill, h, table } from "./dom.js";

const TONES = { get: "good", post: "accent", delete: "bad" };
const api = await (await fetch("openapi.json")).json();

const prose = (text) => text && h("p", text.split("`").map((part, index) => (index % 2 ? h("code", part) : part)));

function type(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return h("a", { href: `#${name}` }, name);
  }
  if (schema.anyOf) return schema.anyOf.map((one, index) => [index > 0 && " or ", type(one)]);
  if (schema.items) return ["list of ", type(schema.items)];
  return schema.enum?.map((value) => JSON.stringify(value)).join(" or ") ?? schema.type ?? "any";
}

const field = (name, schema, required, about) => [
  h("code", name),
  [type(schema), !required && h("span.muted", " (optional)")],
  prose(about),
];

const bodies = (content = {}) =>
  Object.entries(content).map(([media, { schema }]) => (media === "application/json" ? type(schema) : media));

function operation({ method, path, summary, description, parameters = [], requestBody, responses, security }) {
  const [status, answer] = Object.entries(responses)[0];
  return h(
    "section.block",
    h(".row", h("h3", badge(method.toUpperCase(), TONES[method] ?? "warn"), h("code", path)), security && badge("bearer")),
    prose(description ?? summary),
    table(null, [
      ...parameters.map((each) => field(each.name, each.schema, each.required, each.description)),
      ...(requestBody ? [["Body", bodies(requestBody.content), ""]] : []),
      [`Answer ${status}`, bodies(answer.content), ""],
    ]),
  );
}

function model([name, { description, properties = {}, required = [] }]) {
  const rows = Object.entries(properties).map(([key, it]) => field(key, it, required.includes(key), it.description));
  return h("section.block", { id: name }, h("h3", name), prose(description), table(null, rows));
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => ({ method, path, ...details })),
);
const tags = new Set(operations.map((each) => each.tags[0]));

fill(
  $("reference"),
  h("h1", api.info.title),
  prose(api.info.description),
  [...tags].map((tag) => [h("h2", tag), operations.filter((each) => each.tags[0] === tag).map(operation)]),
  h("h2", "Objects"),
  Object.entries(api.components.schemas).map(model),
);
