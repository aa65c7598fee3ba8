// Datasets by day. Each cell holds its score as a digit, so the colour only repeats it.

import { h } from "../dom.js";
import { href } from "../routes.js";

const MARKS = {
  0: ["–", "holiday"],
  1: ["1", "over 4 h late"],
  2: ["2", "up to 4 h late"],
  3: ["3", "up to 1 h late"],
  4: ["4", "on time"],
  due: ["…", "not in yet"],
};
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const dated = (day, options) => new Date(day).toLocaleDateString(undefined, { timeZone: "UTC", ...options });
const hasFailed = ({ qualityStatus }) => ["failed", "severe"].includes(qualityStatus);

/** `deliveries` are by id. The grid is one stop for Tab, and the arrow keys move within it. */
export function heatMap(datasets, days, deliveries) {
  const cells = datasets.map(({ _id }) => days.map((day) => cell(deliveries.get(`${_id}:${day}`))));
  const entry = cells.find((row) => row.some(Boolean))?.findLast(Boolean);
  if (entry) entry.tabIndex = 0;

  function onkeydown(event) {
    const [down, across] = MOVES[event.key] ?? [];
    let row = cells.findIndex((each) => each.includes(event.target));
    if (down === undefined || row < 0) return;
    event.preventDefault();
    let column = cells[row].indexOf(event.target);
    do [row, column] = [row + down, column + across];
    while (cells[row]?.[column] === null);
    cells[row]?.[column]?.focus();
  }

  const head = days.map((day, place) =>
    h(
      "th",
      { scope: "col", "aria-label": day },
      h(
        "small",
        place === 0 || day.endsWith("-01")
          ? h("strong", dated(day, { month: "short" }))
          : dated(day, { weekday: "narrow" }),
      ),
      Number(day.slice(8)),
    ),
  );
  const rows = datasets.map(({ _id, name }, row) =>
    h(
      "tr",
      h("th", { scope: "row" }, _id, name !== _id && h("small", name)),
      cells[row].map((each) => h("td", each)),
    ),
  );
  return [
    h(
      "div.scrolls",
      h("table.heat", { onkeydown }, h("thead", h("tr", h("th", { scope: "col" }, "Dataset"), head)), h("tbody", rows)),
    ),
    h(
      "p.legend",
      [4, 3, 2, 1, "due", 0].map((score) => [
        h("span.score", { class: `score-${score}` }, MARKS[score][0]),
        MARKS[score][1],
      ]),
      h("span.score.failed"),
      "a quality check failed",
    ),
  ];
}

function cell(delivery) {
  if (!delivery) return null;
  const { _id, dsid, ondate, status, complete } = delivery;
  const score = delivery.score === 4 && !complete ? "due" : delivery.score;
  const title = `${dsid} on ${ondate}: ${status}, ${MARKS[score][1]}${hasFailed(delivery) ? ", quality failed" : ""}`;
  const classes = `score-${score} ${hasFailed(delivery) ? "failed" : ""}`;
  return h(
    "a.score",
    { href: href("delivery", _id), class: classes, title, "aria-label": title, tabindex: -1 },
    MARKS[score][0],
  );
}
