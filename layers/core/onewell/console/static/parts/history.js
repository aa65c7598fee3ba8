// What changed in each version of a golden record, newest first.

import { STORAGE, get, records, segment, unless } from "../api.js";
import { h, later, muted } from "../dom.js";
import { shown, time } from "../format.js";
import { attributesOf, handleOf, labelOf, valueCell, withoutVersion, worthShowing } from "./records.js";

const AT_A_TIME = 10;

const parentsOf = (version) => version?.ancestry.parents.map(withoutVersion) ?? [];

export async function history(id) {
  const { versions } = await get(`${STORAGE}/records/versions/${segment(id)}`);
  return entries(id, versions.toReversed());
}

async function entries(id, numbers) {
  const read = (number) => get(`${STORAGE}/records/${segment(id)}/${number}`).catch(unless(403, 404));
  const versions = await Promise.all(numbers.slice(0, AT_A_TIME + 1).map(read));
  const parents = await records(versions.flatMap(parentsOf));
  const named = (ids) =>
    ids.map((each) => (parents.has(each) ? handleOf(parents.get(each)) : "a record that is gone")).join(", ");

  function entry(version, place) {
    const earlier = versions[place + 1];
    if (!version) return h("li", muted("A version that you may not read"));
    const when = h("time", time(version.modifyTime ?? version.createTime));
    const [now, before] = [version, earlier].map(parentsOf);
    if (!earlier) return h("li", when, h("p", `Made from ${named(now)}`));
    const [joined, left] = [now.filter((each) => !before.includes(each)), before.filter((each) => !now.includes(each))];
    return h(
      "li",
      when,
      joined.length > 0 && h("p", `Joined by ${named(joined)}`),
      left.length > 0 && h("p", `Left by ${named(left)}`),
      changes(attributesOf(earlier), attributesOf(version)),
    );
  }

  const older = h(
    "button",
    { onclick: () => older.replaceWith(later(() => entries(id, numbers.slice(AT_A_TIME)))) },
    "Show older versions",
  );
  return [h("ol.timeline", versions.slice(0, AT_A_TIME).map(entry)), numbers.length > AT_A_TIME && older];
}

function changes(before, after) {
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => shown(before.get(path)) !== shown(after.get(path)),
  );
  return changeList(worthShowing(changed).map((path) => [path, before.get(path), after.get(path)]));
}

/** Each change is a path, its old value and its new one. */
export const changeList = (changed) =>
  h(
    "dl.changes",
    changed.map(([path, before, after]) => [
      h("dt", labelOf(path)),
      h("dd", before != null && [h("del", valueCell(before)), " → "], valueCell(after)),
    ]),
  );
