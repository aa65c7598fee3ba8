// What became of a load's files.

import { action } from "../controls.js";
import { card, failure, figures, h, link, muted, table } from "../dom.js";
import { capital, counted, number, plainly, shown } from "../format.js";
import { href } from "../routes.js";
import { saveReport } from "./transfers.js";

const OUTCOMES = {
  new: "New",
  updated: "Updated",
  unchanged: "Unchanged",
  deleted: "Deleted",
  stale: "Older than stored",
  repeats: "Repeats",
};

export const loadReport = ({ id, files, notes = [], rejectsUrl, vanishedUrl }) => [
  files.map(fileReport),
  notes.length > 0 &&
    card(
      "Notes from mapping and mastering",
      table(
        ["Records", "Note"],
        notes.map((note) => [
          number(note.records),
          [note.status === "FAILED" && h("strong", "Failed: "), plainly(note.message)],
        ]),
      ),
    ),
  h(
    "div.actions",
    rejectsUrl && action("Download the rejected rows", () => saveReport(id, "rejectsUrl", "rejects.csv")),
    vanishedUrl && action("Download the vanished keys", () => saveReport(id, "vanishedUrl", "vanished.csv")),
    link(href("wells"), "See the wells"),
  ),
];

export function fileReport(report) {
  const { file, refused, sources = [] } = report;
  if (refused) return card(file, failure({ message: `Refused, and nothing of it loaded: ${refused}` }));
  return card([file, " ", sources.length > 0 && muted(`source ${sources.join(", ")}`)], outcome(report));
}

/** A file's counts, warnings and rejected rows, as they were or, in a dry run, would be. */
export function outcome(report) {
  const { rows = 0, rejected, rejects = [], warnings = [], outdated } = report;
  const outcomes = Object.entries(OUTCOMES)
    .filter(([name]) => report[name])
    .map(([name, title]) => [title, number(report[name])]);
  if (rejected !== undefined) outcomes.push(["Rejected", number(rejected)]); // A held load has no count.
  return [
    figures({ Rows: number(rows), ...Object.fromEntries(outcomes) }),
    outdated && h("p.warning", capital(outdated)),
    warnings.map(({ column, reason, rows, line, value }) =>
      h(
        "p.warning",
        `${capital(column)}: ${reason}`,
        line > 0 && ` (${counted(rows, "row")}, first at line ${line}${value == null ? "" : `: ${shown(value)}`})`,
      ),
    ),
    rejects.length > 0 &&
      table(
        ["Rejected line", "Column", "Why"],
        rejects.map(({ line, column, reason }) => [line, column, reason]),
      ),
    rejected > rejects.length && muted(`These are the first of ${number(rejected)}.`),
  ];
}
