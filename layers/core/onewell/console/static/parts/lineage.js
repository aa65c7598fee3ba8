// A golden record's values beside those of each contributor, with the winner and its rule.

import { may } from "../api.js";
import { action } from "../controls.js";
import { badge, card, fill, h, muted, table } from "../dom.js";
import { counted } from "../format.js";
import { canPin, override } from "./deciding.js";
import { comparedCell, labelOf, letter, likeness, signsLegend, tag, valueCell, worthShowing } from "./records.js";

export function lineage({ contributors, attributes, decisionRecordId }, golden) {
  const byPath = new Map(attributes.map((each) => [each.path, each]));
  const isPinned = (attribute) => !contributors.some((each) => each.id === attribute.contributorId);
  const disputed = (attribute) => attribute.lost.some((each) => likeness(each.value, attribute.value) === "differs");
  const usual = [
    ...new Set([...worthShowing([...byPath.keys()]).map((path) => byPath.get(path)), ...attributes.filter(isPinned)]),
  ];
  const [onlyDisputed, everything] = [0, 1].map(() => h("input", { type: "checkbox", onchange: draw }));
  const body = h("div.stack");

  function draw() {
    const listed = (everything.checked ? [...new Set([...usual, ...attributes])] : usual).filter(
      (each) => !onlyDisputed.checked || disputed(each),
    );
    const rules = [...new Set(listed.map((each) => each.rule))];
    const sources = contributors.map((each, place) => [
      tag(letter(place)),
      " ",
      each.source,
      h("small", each.sourceId?.toString()),
    ]);
    fill(
      body,
      listed.length
        ? table(
            ["Attribute", "Golden value", ...sources],
            listed.map((each) => row(each, rules.indexOf(each.rule) + 1)),
            { class: "compared" },
          )
        : h("p.muted", "The sources agree."),
      h(
        "ol.rules",
        { "aria-label": "Deciding rules" },
        rules.map((rule) => h("li", rule)),
      ),
    );
  }

  function row(attribute, ruleNumber) {
    const { path, value, rule, problem } = attribute;
    const edit =
      may("steward") &&
      canPin(path) &&
      action("✎", () => override(decisionRecordId, golden, path), {
        class: "plain on-hover",
        title: "Override",
        "aria-label": `Override ${labelOf(path)}`,
      });
    return h(
      "tr",
      h("th", { scope: "row" }, labelOf(path)),
      h(
        "td.golden",
        h(
          "div.row",
          h(
            "div",
            valueCell(value),
            " ",
            isPinned(attribute) && badge("info", `overridden by ${attribute.source}`),
            flag(problem),
          ),
          h("span.tools", edit, h("span.rule", { title: rule }, `rule ${ruleNumber}`)),
        ),
      ),
      contributors.map(({ id }) => cell(attribute, id)),
    );
  }

  draw();
  const disputes = usual.filter(disputed).length;
  return card(
    ["Values ", muted(disputes ? counted(disputes, "disagreement") : "no disagreements")],
    h(
      "div.options",
      h("label", onlyDisputed, "Only disagreements"),
      h("label", everything, "All OSDU attributes"),
      signsLegend("won", "same", "alike", "differs"),
    ),
    body,
  );
}

function cell({ value, contributorId, agreed, lost }, id) {
  const loser = lost.find((each) => each.contributorId === id);
  if (id === contributorId) return comparedCell("won", value);
  if (agreed.some((each) => each.contributorId === id)) return comparedCell("same", value);
  return loser ? comparedCell(likeness(loser.value, value), loser.value, flag(loser.problem)) : comparedCell();
}

const flag = (problem) => problem && h("small.problem", `Cannot be true: ${problem}.`);
