// Standing decisions, each with the records that it is about and a way to undo it.

import { may, records } from "../api.js";
import { action } from "../controls.js";
import { badge, h, link, muted, table } from "../dom.js";
import { shown, time } from "../format.js";
import { href } from "../routes.js";
import { undo } from "./deciding.js";
import { handleOf, labelOf, nameOf } from "./records.js";

export async function decisionTable(decisions) {
  const known = await records(decisions.flatMap((each) => each.recordIds));
  const subject = (id) =>
    h(
      "div",
      known.has(id)
        ? [link(href("record", id), nameOf(known.get(id))), " ", muted(handleOf(known.get(id)))]
        : muted(id),
    );
  return table(
    ["Decision", "Records", "Reason", "By", ""],
    decisions.map((each) => [
      [
        badge("info", each.type),
        each.type === "override" && h("small", `${labelOf(each.attribute)} = ${shown(each.value)}`),
      ],
      each.recordIds.map(subject),
      each.reason,
      [each.createUser, h("small", time(each.createTime))],
      may("steward") && action("Undo", () => undo([each.id])),
    ]),
  );
}
