// Addresses are relative, so the page works wherever the application is mounted.

import { $, h } from "./dom.js";

export const keep = (key) => sessionStorage.setItem("cuecard-key", key.trim());
export const key = () => sessionStorage.getItem("cuecard-key");

export const asCustomer = (id) => `sessions/${encodeURIComponent(id)}`;
export const asOperator = (id) => `operator/${asCustomer(id)}`;

const failure = (body) => Object.assign(new Error(body.message), { code: body.error });

async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${key()}`, "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw failure(await response.json().catch(() => ({ message: response.statusText })));
  return response;
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export async function stream(path, body, hear) {
  const reader = (await request("POST", path, body)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const frames = (rest + part.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, kind, data] = frame.match(/^event: (.*)\ndata: (.*)$/) ?? [];
      if (kind === "turn") return;
      if (kind === "error") throw failure(JSON.parse(data));
      if (kind) hear(kind, JSON.parse(data));
    }
  }
  throw new Error("The connection was lost.");
}

/** As an image, an SVG can run no script. */
export async function picture(path, alt) {
  const src = URL.createObjectURL(await (await request("GET", path)).blob());
  return h("img.picture", { src, alt, onload: () => URL.revokeObjectURL(src) });
}

export function notify(message) {
  Object.assign($("notice"), { textContent: message ?? "", hidden: !message });
}
