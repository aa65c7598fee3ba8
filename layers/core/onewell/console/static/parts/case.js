// One review case: the record beside its candidates, and what a steward can do about it.

import { MASTERING, STORAGE, get, may, records, segment } from "../api.js";
import { keyed } from "../controls.js";
import { badge, card, h, heading, link, table } from "../dom.js";
import { capital, distance, plainly } from "../format.js";
import { href } from "../routes.js";
import { declareDifferent, declareSame, override } from "./deciding.js";
import { pinMap } from "./map.js";
import {
  attributesOf,
  between,
  comparedCell,
  handleOf,
  labelOf,
  likeness,
  nameOf,
  positionOf,
  sign,
  signsLegend,
  tag,
  worthShowing,
} from "./records.js";

export async function caseView(open, signal) {
  if (open.values) return tooCommon(open);
  const others = open.candidateRecords.map((each) => each.id);
  const [known, ...verdicts] = await Promise.all([
    records([open.recordId, ...others]),
    ...others.map((other) => get(`${MASTERING}/explain/${segment(open.recordId)}`, { other })),
  ]);
  const [subject, ...candidates] = [open.recordId, ...others].map((id) => known.get(id));
  if (![subject, ...candidates].every(Boolean)) throw new Error("A record of this case has just been deleted.");
  const radios = candidates.map((_, place) =>
    h("input", {
      type: "radio",
      name: "candidate",
      checked: place === 0,
      "aria-keyshortcuts": place + 1,
      "aria-label": `Candidate ${place + 1}`,
    }),
  );
  const isJoined = open.candidates[0] === open.masterId;
  const chosen = () => candidates[radios.findIndex((radio) => radio.checked)];
  const pair = () => [subject, chosen()].map((each) => `“${nameOf(each)}” (${handleOf(each)})`).join(" and ");
  const differsFromAll = () =>
    declareDifferent(subject.id, others, `“${nameOf(subject)}” will never share a golden record with any of these.`);
  const pins = [subject, ...candidates]
    .map((each, place) => ({ letter: place || "?", title: nameOf(each), position: positionOf(each) }))
    .filter((pin) => pin.position);

  return h(
    "div.page",
    heading(
      nameOf(subject),
      [badge("warn", open.type), " ", capital(open.reason), "."],
      may("steward") && [
        keyed("Same", "s", () => declareSame([subject.id, chosen().id], `${pair()} will share one golden record.`), {
          class: "primary",
        }),
        keyed("Different", "d", () =>
          isJoined
            ? differsFromAll()
            : declareDifferent(subject.id, [chosen().id], `${pair()} will never share a golden record.`),
        ),
        !isJoined && others.length > 1 && keyed("None of these", "n", differsFromAll),
        keyed("Override", "o", async () =>
          override(subject.id, await get(`${STORAGE}/records/${segment(open.masterId)}`)),
        ),
      ],
    ),
    h(
      "div.columns.narrow",
      card(
        isJoined ? "Joined with" : "Candidates",
        comparison(subject, candidates, radios),
        signsLegend("same", "alike", "differs"),
      ),
      h(
        "div",
        pins.length > 0 && card("Positions", pinMap(pins, signal)),
        card("What the rules found", h("ul.reasons", verdicts.map(verdict))),
      ),
    ),
  );
}

function comparison(subject, candidates, radios) {
  const [ours, ...theirs] = [subject, ...candidates].map(attributesOf);
  const paths = worthShowing([...new Set([ours, ...theirs].flatMap((each) => [...each.keys()]))]);
  const origin = (record) => h("small", link(href("record", record.id), handleOf(record)));
  const row = (label, ...cells) => h("tr", h("th", { scope: "row" }, label), cells);
  const against = (path, value) =>
    comparedCell(value != null && ours.has(path) && likeness(value, ours.get(path)), value);
  return table(
    [
      "Attribute",
      [tag("?"), " This record", origin(subject)],
      ...candidates.map((each, place) => [h("label", radios[place], tag(place + 1), " Candidate"), origin(each)]),
    ],
    [
      positionOf(subject) &&
        row(
          "Distance",
          h("td"),
          candidates.map((each) => h("td", between(positionOf(subject), positionOf(each)))),
        ),
      ...paths.map((path) =>
        row(
          labelOf(path),
          comparedCell(false, ours.get(path)),
          theirs.map((each) => against(path, each.get(path))),
        ),
      ),
    ],
    { class: "compared" },
  );
}

function verdict({ reason, checks }, place) {
  const values = (list) => plainly(list.join(", ")) || "nothing";
  const measure = (key) =>
    "metres" in key ? distance(key.metres) : `${values(key.values)} / ${values(key.otherValues)}`;
  const check = ({ rule, passes, keys }) =>
    h(
      "li",
      h("strong", passes ? "Passes: " : "Fails: "),
      rule,
      keys.map((key) =>
        h(
          "small",
          sign(key.passes ? "won" : "differs", key.passes ? "passes" : "fails"),
          `${plainly(key.key)}: ${measure(key)}`,
        ),
      ),
    );
  return h(
    "li",
    tag(place + 1),
    " ",
    capital(plainly(reason)),
    ".",
    h("details", h("summary", "Every rule"), h("ul.checks", checks.map(check))),
  );
}

const tooCommon = ({ reason, values, recordId }) =>
  h(
    "div.page",
    heading("A value that is too common", [badge("warn", "too common"), " ", capital(reason), "."]),
    card(
      "The shared values",
      table(
        ["Key", "Value"],
        Object.entries(values).map(([key, shared]) => [plainly(key), shared.join(", ")]),
      ),
      h(
        "p",
        "If it is a placeholder, add it to ",
        h("code", "ignoreValues"),
        " in the ",
        link(href("rules"), "match rules"),
        ". ",
        link(href("record", recordId), "See a record that has it"),
        ".",
      ),
    ),
  );
