// The public API. Paths are relative, so the page also works behind a proxy's prefix.
import { askForKey, authorization, changeKey } from "./key.js";

const PATIENCE_SECONDS = 20;
// For work on whole notes and files. The server's own deadline is 60 s by default.
const LONG_PATIENCE_SECONDS = 70;
const POLL_SECONDS = 10;
const SCOPE_USES = {
  predict: "code notes",
  explain: "explain codes",
  review: "open or save the worklist",
};

/** `remedy` is what a coder can do about it other than try again: a label and a function. */
class ApiError extends Error {
  constructor({ code, message, retryable }, requestId) {
    const scope = code === "forbidden" && message.match(/needs the (\w+) scope/)?.[1];
    super(message);
    Object.assign(this, { code, retryable, requestId });
    if (scope in SCOPE_USES) {
      this.message = `Your key is not allowed to ${SCOPE_USES[scope]}. Ask whoever runs dxlens for one with the “${scope}” scope.`;
      this.remedy = ["Use another key", changeKey];
    } else if (code === "unauthenticated") {
      this.message = "You are not signed in. Whoever runs dxlens can give you a key.";
      this.remedy = ["Enter a key", changeKey];
    }
  }
}

const noAnswer = (message) => new ApiError({ message, retryable: true });
const unreachable = () => noAnswer("The dxlens service did not answer. Check that it is running.");

/** One request, with its whole body read. It never waits for ever. */
async function send(url, request, seconds) {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(), seconds * 1000);
  const signal = AbortSignal.any([clock.signal, request.signal].filter(Boolean));
  try {
    const response = await fetch(url, { ...request, signal, cache: "no-store" });
    const isJson = response.headers.get("Content-Type") === "application/json";
    const answer = await (isJson ? response.json() : response.blob());
    return { response, answer };
  } catch (error) {
    if (request.signal?.aborted) throw error;
    throw clock.signal.aborted
      ? noAnswer(`The dxlens service did not answer within ${seconds} seconds.`)
      : unreachable();
  } finally {
    clearTimeout(timer);
  }
}

async function exchange(method, path, { query, body, file, long, ...options } = {}) {
  const given = Object.entries(query ?? {}).filter(([, value]) => value != null);
  const url = given.length ? `${path}?${new URLSearchParams(given)}` : path;
  for (;;) {
    const credential = authorization();
    const headers = { ...credential, ...(body && { "Content-Type": "application/json" }) };
    const request = { ...options, method, headers, body: file ?? (body && JSON.stringify(body)) };
    const { response, answer } = await send(
      url,
      request,
      long ? LONG_PATIENCE_SECONDS : PATIENCE_SECONDS,
    );
    if (response.ok) return { answer, response };
    if (response.status === 401 && (await askForKey(credential))) continue;
    throw answer?.error
      ? new ApiError(answer.error, response.headers.get("X-Request-Id"))
      : unreachable();
  }
}

const call = async (...request) => (await exchange(...request)).answer;

export const getSamples = () => call("GET", "static/samples.json");
export const getModel = () => call("GET", "v1/model");
export const getPatterns = (query, signal) => call("GET", "v1/patterns", { query, signal });
export const searchCodes = (query, signal) => call("GET", "v1/codes", { query, signal });
export const checkClaim = (body, signal) => call("POST", "v1/claims:check", { body, signal });
export const predict = (body, signal) =>
  call("POST", "v1/predict:encounter", { body, signal, long: true });

/** A file's name may identify a patient, so only its ending is ever sent. */
export const endingOf = ({ name }) => name.match(/\.(\w{1,8})$/)?.[1].toLowerCase() ?? "txt";

export const readDocuments = (file, signal) =>
  call("POST", "v1/documents:read", {
    query: { filename: `note.${endingOf(file)}` },
    file,
    signal,
    long: true,
  });

export const reviews = {
  list: (query, signal) => call("GET", "v1/reviews", { query, signal }),
  get: (id, signal) => call("GET", `v1/reviews/${id}`, { signal }),
  history: (id) => call("GET", `v1/reviews/${id}/history`),
  save: (id, body) => call("PATCH", `v1/reviews/${id}`, { body }),
  delete: (id) => call("DELETE", `v1/reviews/${id}`),
  async create(body, signal) {
    const { answer, response } = await exchange("POST", "v1/reviews", { body, signal });
    return { stored: answer, isNew: response.status === 201 };
  },
  import: (file, setting) =>
    call("POST", "v1/reviews:import", {
      query: { format: endingOf(file), setting },
      file,
      long: true,
    }),
  async *export(format, again) {
    for (let after = ""; ;) {
      const body = { format, again, after };
      const { answer, response } = await exchange("POST", "v1/reviews:export", {
        body,
        long: true,
      });
      const { headers } = response;
      after = headers.get("X-Next-After");
      if (!after) return;
      yield { content: answer, count: Number(headers.get("X-Review-Count")) };
    }
  },
};

// The jobs that this tab has started, each as the promise of its first answer.
const jobs = new Set();

/** If this fails, the job still expires. `keepalive` lets the call outlive the page. */
const deleteJob = (started) =>
  jobs.delete(started) &&
  started
    .then(({ id }) => call("DELETE", `v1/explanations/${id}`, { keepalive: true }))
    .catch(() => {});

export const deleteJobs = () => Promise.all([...jobs].map(deleteJob));

/** Run a job to its end. However that comes, the job is then deleted from the server. */
export async function explain(body, signal, onState) {
  const started = call("POST", "v1/explanations", { body, long: true });
  jobs.add(started);
  let job;
  try {
    job = await started;
    // Short waits while it is queued, since a long poll tells only of the end.
    while (job.state === "queued" || job.state === "running") {
      signal.throwIfAborted();
      onState(job.state);
      job = await call("GET", `v1/explanations/${job.id}`, {
        query: { wait: job.state === "queued" ? 1 : POLL_SECONDS },
        signal,
      });
    }
  } finally {
    deleteJob(started);
  }
  if (job.state === "done") return job;
  throw new ApiError(job.error ?? { message: "The job was cancelled.", retryable: true });
}

/** Runs one task at a time: a new one aborts the last, whose answer or error is then dropped. */
export class Latest {
  #controller;

  abort() {
    this.#controller?.abort();
  }

  async run(task, onAnswer, onError) {
    this.abort();
    const { signal } = (this.#controller = new AbortController());
    let answer;
    try {
      answer = await task(signal);
    } catch (error) {
      if (!signal.aborted) onError(error);
      return;
    }
    if (!signal.aborted) onAnswer(answer);
  }
}
