// The wells of the partition in brief: all of them, kept between visits to the map, or those that a search finds.

import { CONSOLE, get, pages } from "../api.js";
import { h } from "../dom.js";

const KEEP_MS = 5 * 60_000;
const kept = new Map();

export const isPlaced = (well) => well.latitude !== null;

export const describe = (well) => h("small", [well.api, ...(well.about ?? [])].filter(Boolean).join(" · "));

/** After the user has changed something. */
export const forgetWells = () => kept.clear();

function unpack({ idPrefix, rows }) {
  return rows.map(([id, name, api, records, longitude, latitude, about]) => ({
    id: idPrefix + id,
    name: name || "Unnamed",
    api,
    records,
    longitude,
    latitude,
    about,
  }));
}

export async function search(what, entity) {
  const found = await get(`${CONSOLE}/search`, { what, entity });
  return { wells: unpack(found), more: found.more };
}

/** Yields the wells a page at a time. A reading that was cut short carries on where it was. */
export async function* allWells(entity, signal) {
  if (!(Date.now() - kept.get(entity)?.since < KEEP_MS)) kept.set(entity, { since: Date.now(), wells: [] });
  const known = kept.get(entity);
  if (known.wells.length) yield known.wells;
  if (known.cursor === null) return;
  for await (const page of pages(`${CONSOLE}/positions`, { entity, cursor: known.cursor })) {
    if (signal.aborted) return;
    const wells = unpack(page);
    Object.assign(known, { wells: known.wells.concat(wells), cursor: page.cursor });
    yield wells;
  }
  if (!known.wells.length) kept.delete(entity);
}
