// Calls to onewell's API, with the signed-in user's own credential.

export const ROOT = new URL("../../", import.meta.url);
export const settings = JSON.parse(document.body.dataset.settings);

export const CONSOLE = "api/console/v1";
export const DATASETS = "api/dataset/v1";
export const MASTERING = "data-mastering/v1";
export const STORAGE = "api/storage/v2";
export const WELLS = "api/wells/v1";

/** The `credential` with its `mark`, the `partition`, and the caller's `email`, `role` and `partitions`. */
export const session = {};

const ROLES = ["viewer", "editor", "steward", "admin"];
const READ_TOGETHER = 100;

export const may = (role) => ROLES.indexOf(session.role) >= ROLES.indexOf(role);
export const segment = encodeURIComponent;

export const SIGN_OUT_MARK = "onewell.signOut";
/** Changes whenever the user signs out in any tab. A sign-in holds only while the mark is the one that it began with. */
export const signOutMark = () => localStorage.getItem(SIGN_OUT_MARK) ?? "";

/** Gives the response, or throws an error with the API's message and `status`. A text `body` is sent as it is. */
export async function request(method, path, { query = {}, body, headers } = {}) {
  if (!headers && session.mark !== signOutMark()) {
    dispatchEvent(new Event("signedout"));
    throw Object.assign(new Error("Your sign-in has ended."), { status: 401 });
  }
  const url = new URL(path, ROOT);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const partition = session.partition ?? "";
  const response = await reach(url, {
    method,
    body: typeof body === "object" ? JSON.stringify(body) : body,
    headers: headers ?? {
      authorization: `Bearer ${session.credential}`,
      "content-type": "application/json",
      "data-partition-id": partition,
      "x-odsl-environment": partition,
    },
  });
  if (response.ok) return response;
  if (response.status === 401 && !headers) dispatchEvent(new Event("signedout"));
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.message ?? refusal.error?.message ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** `fetch`, with a failure that names the host. */
export const reach = (url, options) =>
  fetch(url, options).catch(() => {
    throw new Error(`${new URL(url).host} cannot be reached. Check the connection, and that the server is running.`);
  });

export const get = async (path, query) => (await request("GET", path, { query })).json();
export const post = async (path, body, query) => (await request("POST", path, { body, query })).json();

export async function* pages(path, query = {}) {
  let { cursor } = query;
  do {
    const page = await get(path, { ...query, cursor });
    cursor = page.cursor;
    yield page;
  } while (cursor);
}

/** The records that exist and that the user may read, by id. */
export async function records(ids) {
  const unique = [...new Set(ids)];
  const found = new Map();
  for (let start = 0; start < unique.length; start += READ_TOGETHER) {
    const answer = await post(`${STORAGE}/query/records`, { records: unique.slice(start, start + READ_TOGETHER) });
    for (const record of answer.records) found.set(record.id, record);
  }
  return found;
}

/** Asks again, ever more slowly, until `check` gives something or the signal is aborted. */
export async function until(signal, check) {
  for (let pause = 100; ; pause = Math.min(pause * 1.4, 1500)) {
    const result = await check();
    signal.throwIfAborted();
    if (result) return result;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** For errors that only mean "none": `get(…).catch(unless(404))`. */
export const unless =
  (...statuses) =>
  (error) => {
    if (!statuses.includes(error.status)) throw error;
  };
