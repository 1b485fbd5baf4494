// The public API. Paths are relative, so the page also works behind a proxy's prefix.
import { askForKey, authorization } from "./key.js";

const WAIT_SECONDS = 20;

class ApiError extends Error {
  constructor({ code, message, retryable }, requestId) {
    super(message);
    Object.assign(this, { code, retryable, requestId });
  }
}

const unreachable = () =>
  new ApiError({
    message: "The dxlens service did not answer. Check that it is running.",
    retryable: true,
  });

async function call(method, path, { query, body, signal } = {}) {
  for (;;) {
    const credential = authorization();
    let response, answer;
    try {
      response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
        method,
        signal,
        cache: "no-store",
        headers: { ...credential, ...(body && { "Content-Type": "application/json" }) },
        body: body && JSON.stringify(body),
      });
      answer = response.status === 204 ? null : await response.json();
    } catch (error) {
      throw signal?.aborted ? error : unreachable();
    }
    if (response.ok) return answer;
    if (response.status === 401 && (await askForKey(credential))) continue;
    throw answer?.error
      ? new ApiError(answer.error, response.headers.get("X-Request-Id"))
      : unreachable();
  }
}

export const getSamples = () => call("GET", "static/samples.json");
export const getModel = () => call("GET", "v1/model");
export const getPatterns = (query, signal) => call("GET", "v1/patterns", { query, signal });
export const searchCodes = (query, signal) => call("GET", "v1/codes", { query, signal });
export const predict = (body, signal) => call("POST", "v1/predict", { body, signal });

/** Run a job to its end. However that comes, the job is then deleted from the server. */
export async function explain(body, signal, onState) {
  let job = await call("POST", "v1/explanations", { body });
  const path = `v1/explanations/${job.id}`;
  try {
    // Short waits while it is queued, since a long poll tells only of the end.
    while (job.state === "queued" || job.state === "running") {
      signal.throwIfAborted();
      onState(job.state);
      job = await call("GET", path, {
        query: { wait: job.state === "queued" ? 1 : WAIT_SECONDS },
        signal,
      });
    }
  } finally {
    // If this fails, the job still expires.
    call("DELETE", path).catch(() => {});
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
