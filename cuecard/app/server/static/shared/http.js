// Requests, and the reading of server-sent events. `EventSource` cannot send a token.

/** The server sends something at least every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;
const ANSWER_MS = 90_000;
const PASSING = ["unreachable", "too_slow", "session_busy", "overloaded", "database_unavailable"];

export class Failure extends Error {
  constructor({ error = "unreachable", message = "The server cannot be reached." } = {}) {
    super(message);
    this.code = error;
    /** The same request may well succeed later. */
    this.isPassing = PASSING.includes(error);
    /** The session is gone, or is no longer ours. */
    this.isFinal = ["unauthorized", "token_expired", "not_found"].includes(error);
  }
}

const lost = () => Promise.reject(new Failure());

/**
 * Waits longer after each failure. The spread keeps the pages of a restarted server from coming back at once.
 */
export const backOff = (failures) =>
  new Promise((resume) =>
    setTimeout(resume, Math.min(250 * 2 ** failures, 8000) * (0.5 + Math.random() / 2)),
  );

export async function retrying(attempt, times = 3) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.isPassing || failures > times) throw error;
      await backOff(failures);
    }
  }
}

export class Http {
  /** `secret` gives the current token or key. `renew` is told when it was refused, and may get another. */
  constructor(base, secret = () => null, renew = () => null) {
    Object.assign(this, { base, secret, renew });
  }

  async request(method, path, { body, headers = {}, signal = AbortSignal.timeout(ANSWER_MS) } = {}) {
    if (body !== undefined) headers["Content-Type"] = "application/json";
    const send = (secret) => {
      if (secret) headers.Authorization = `Bearer ${secret}`;
      return fetch(new URL(path, this.base), { method, headers, signal, body: JSON.stringify(body) }).catch(
        lost,
      );
    };
    const used = this.secret();
    let response = await send(used);
    if (response.status === 401 && this.secret() === used) await this.renew();
    if (response.status === 401 && this.secret() !== used) response = await send(this.secret());
    if (response.ok) return response;
    // A proxy's error page is not JSON.
    throw new Failure(await response.json().catch(() => ({})));
  }

  async call(method, path, body) {
    const response = await this.request(method, path, { body });
    return response.status === 204 ? null : response.json().catch(lost);
  }

  /** Yields {event, id, data} until the server ends the stream. An `error` event is thrown. */
  async *events(method, path, { signal, ...options } = {}) {
    const own = new AbortController();
    const abort = () => own.abort();
    let timer = setTimeout(abort, ANSWER_MS);
    signal?.addEventListener("abort", abort);
    try {
      const response = await this.request(method, path, { ...options, signal: own.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", part; !(part = await reader.read().catch(lost)).done;) {
        clearTimeout(timer);
        timer = setTimeout(abort, SILENCE_MS);
        const frames = (rest + part.value).split("\n\n");
        rest = frames.pop();
        yield* frames.flatMap(parsed);
      }
    } finally {
      signal?.removeEventListener("abort", abort);
      clearTimeout(timer);
      abort();
    }
  }
}

function parsed(frame) {
  const fields = [...frame.matchAll(/^(event|id|data): (.*)$/gm)].map(([, name, value]) => [name, value]);
  const { event, id, data } = Object.fromEntries(fields);
  // A new request either gets a new token, or is refused with a status of its own.
  if (event === "error") throw Object.assign(new Failure(JSON.parse(data)), { isFinal: false });
  return event ? [{ event, id, data: JSON.parse(data) }] : [];
}
