// Files to and from the server. A file's link is its own credential, so the user's is never sent there.

import { ROOT, WELLS, get, pages, post, reach, segment } from "../api.js";

/** A link is absolute on AWS, and starts at the API's root on a laptop. */
const resolved = (link) => new URL(link.replace(/^\//, ""), ROOT);

export const loadPath = (id) => `${WELLS}/loads/${segment(id)}`;

/** Gives the id of a load that has its file. `fetch` cannot report an upload's progress, which is why it is not used. */
export async function upload(file, source, onProgress) {
  const {
    id,
    uploads: [{ url, method, headers }],
  } = await post(`${WELLS}/loads`, { files: [{ name: file.name, size: file.size, source }] });
  const sending = new XMLHttpRequest();
  sending.open(method, resolved(url));
  for (const [name, value] of Object.entries(headers)) sending.setRequestHeader(name, value);
  sending.upload.onprogress = ({ loaded }) => onProgress(loaded);
  await new Promise((resolve) => {
    sending.onloadend = resolve;
    sending.send(file);
  });
  if (sending.status !== 200)
    throw new Error(`The file could not be sent (${sending.status ? `status ${sending.status}` : "no connection"}).`);
  return id;
}

/** Links expire, so the load is asked for a new one. */
export async function saveReport(id, link, name) {
  const response = await reach(resolved((await get(loadPath(id)))[link]));
  if (!response.ok) throw new Error(`The file could not be fetched (status ${response.status}).`);
  save(name, [await response.blob()]);
}

export async function saveExport(name, query, onProgress) {
  const parts = [];
  let size = 0;
  for await (const { text } of pages(`${WELLS}/export`, { ...query, format: "csv" })) {
    parts.push(text);
    onProgress((size += text.length));
  }
  save(name, parts);
}

function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
