// Joins a golden well or wellbore with another that the steward looks up.

import { MASTERING, get, segment } from "../api.js";
import { field, h, load, muted } from "../dom.js";
import { decide, reasonField } from "./deciding.js";
import { describe, search } from "./well-list.js";

const OFFERED = 6;

export function joinWithAnother({ masterId, entity, contributors }) {
  const choices = h("div.stack", muted("The two will share one golden record, whatever the rules say."));
  const box = h("input", { type: "search", required: true, autofocus: true, oninput: () => load(choices, offers) });

  async function offers() {
    const found = box.value.trim()
      ? (await search(box.value, entity)).wells.filter((each) => each.id !== masterId)
      : [];
    if (!found.length) return muted("Nothing fits so far.");
    return found
      .slice(0, OFFERED)
      .map((well) =>
        h("label", h("input", { type: "radio", name: "other", value: well.id }), " ", well.name, describe(well)),
      );
  }

  async function proposals({ other }) {
    if (!other) throw new Error("Choose one of the matches.");
    const theirs = await get(`${MASTERING}/links/${segment(other)}`);
    return [{ type: "same", recordIds: [contributors[0].id, theirs.contributors[0].id] }];
  }

  return decide(
    "Join with another",
    [field("Name, alias or API number", box), choices, reasonField()],
    "Join them",
    "Joined.",
    proposals,
  );
}
