// The report of what other rules would join, split and change.

import { records } from "../api.js";
import { card, figures, h, link, muted } from "../dom.js";
import { counted, number } from "../format.js";
import { href } from "../routes.js";
import { changeList } from "./history.js";
import { handleOf, nameOf, worthShowing } from "./records.js";

const SECTIONS = {
  joins: "Joins",
  splits: "Splits",
  changedValues: "With other values",
  newCases: "New cases",
  closedCases: "Closed cases",
};
const NAMED_IN_A_GROUP = 6;

/** An example's records, in the groups that they would form. */
const groupsOf = (example) =>
  (example.parts ?? [example.recordIds ?? [example.recordId ?? example.masterId]]).slice(0, NAMED_IN_A_GROUP);

export async function previewReport(report) {
  const sections = Object.entries(SECTIONS).map(([name, title]) => ({ title, ...report[name] }));
  const known = await records(
    sections
      .flatMap((each) => each.examples)
      .flatMap(groupsOf)
      .flatMap((ids) => ids.slice(0, NAMED_IN_A_GROUP)),
  );
  const named = (id) =>
    h(
      "span.named",
      link(href("record", id), nameOf(known.get(id))),
      !id.includes(":wke-") && known.has(id) && muted(` ${handleOf(known.get(id))}`),
    );
  const group = (ids) =>
    h(
      "div.group",
      ids.slice(0, NAMED_IN_A_GROUP).map(named),
      ids.length > NAMED_IN_A_GROUP && muted(`and ${ids.length - NAMED_IN_A_GROUP} more`),
    );
  const changes = (attributes) =>
    changeList(
      worthShowing(Object.keys(attributes)).map((path) => [path, attributes[path].before, attributes[path].after]),
    );
  const example = (each) => h("li", groupsOf(each).map(group), each.attributes && changes(each.attributes));
  const affected = sections.filter((each) => each.count);

  return card(
    ["Preview ", muted(`of ${counted(report.records, "record")}; nothing has been saved`)],
    figures({
      "Golden records": `${number(report.masters.before)} → ${number(report.masters.after)}`,
      ...Object.fromEntries(sections.map(({ title, count }) => [title, number(count)])),
    }),
    affected.map(({ title, count, examples }, place) =>
      h(
        "details",
        { open: place === 0 },
        h("summary", title, count > examples.length && muted(` the first ${examples.length}`)),
        h("ul.reasons", examples.map(example)),
      ),
    ),
    !affected.length && h("p.muted", "These rules would change nothing."),
  );
}
