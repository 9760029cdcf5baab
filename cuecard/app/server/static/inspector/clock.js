// A worker that tells the page when to ask the server for news.

const POLL_MS = 2000;

setInterval(() => postMessage(null), POLL_MS);
