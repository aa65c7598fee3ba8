// One golden record. The address may hold its own id, a retired one or a contributor's.

import { MASTERING, STORAGE, get, may, records, segment, unless } from "../api.js";
import { action } from "../controls.js";
import { badge, card, h, heading, later, link, muted, table } from "../dom.js";
import { capital, counted, plainly, shown } from "../format.js";
import { decisionTable } from "../parts/decision-table.js";
import { declareDifferent, override } from "../parts/deciding.js";
import { history } from "../parts/history.js";
import { joinWithAnother } from "../parts/joining.js";
import { lineage } from "../parts/lineage.js";
import { pinMap } from "../parts/map.js";
import { between, letter, nameOf, positionOf, tag, withoutVersion } from "../parts/records.js";
import { href } from "../routes.js";

/** Each contributor costs a request for its decisions and one for its wellbore, and a column of distances. */
const FOLLOWED = 12;
const SUMMARY = ["API10", "UWI", "CURRENT_OPERATOR", "STATUS", "COUNTY", "STATE"];

export async function record({ id, signal }) {
  const explained = await get(`${MASTERING}/explain/${segment(id)}`);
  const { masterId, entity, contributors, scope } = explained;
  const [golden, known] = await Promise.all([
    get(`${STORAGE}/records/${segment(masterId)}`),
    records(contributors.map((each) => each.id)),
  ]);
  const about = SUMMARY.map((column) => golden.data.ExtensionProperties?.[column])
    .filter(Boolean)
    .map(shown);
  return h(
    "div.page",
    heading(
      nameOf(golden),
      [
        badge("gold", `Golden ${entity.toLowerCase()}`),
        " ",
        [...about, scope && `project ${scope}`].filter(Boolean).join(" · "),
      ],
      may("steward") && [
        ["Well", "Wellbore"].includes(entity) && action("Join with another", () => joinWithAnother(explained)),
        action("Override a value", () => override(explained.decisionRecordId, golden)),
      ],
    ),
    h(
      "div.columns",
      h(
        "div",
        lineage(explained, golden),
        later(() => decided(contributors)),
        card(
          "History",
          later(() => history(masterId)),
        ),
      ),
      h(
        "div",
        positions(contributors, known, golden, signal),
        card(`Made from ${counted(contributors.length, "record")}`, h("ul.reasons", contributors.map(membership))),
        later(() => relatives(entity, golden, known)),
      ),
    ),
    h("p.muted", h("code", masterId)),
  );
}

function membership({ id, source, name, reason, rule }, place, all) {
  const others = all.map((each) => each.id).filter((each) => each !== id);
  const question = `Take ${source}'s “${name}” out of this golden record, and keep it apart from the ${counted(others.length, "other record")}?`;
  const split =
    may("steward") &&
    others.length > 0 &&
    action("Split off", () => declareDifferent(id, others, question), {
      class: "plain",
      "aria-label": `Split off ${letter(place)}`,
    });
  return h(
    "li",
    h("div.row", h("span", tag(letter(place)), " ", h("strong", source), " ", name), split),
    h("p", capital(plainly(reason))),
    rule && !reason.includes(rule) && h("small", `Rule: ${rule}`),
  );
}

function positions(contributors, known, golden, signal) {
  const pins = contributors
    .map(({ id, source }, place) => ({ letter: letter(place), title: source, position: positionOf(known.get(id)) }))
    .filter((pin) => pin.position);
  if (!pins.length) return "FacilityName" in golden.data && card("Positions", muted("No source gives a position."));
  const isGolden = (pin) => String(pin.position) === String(positionOf(golden));
  const compared = pins.slice(0, Math.min(FOLLOWED, pins.length - 1));
  const rows = pins.map((pin, row) => [
    [
      tag(pin.letter),
      " ",
      pin.title,
      " ",
      isGolden(pin) && badge("gold", "golden"),
      h("small", pin.position.map((each) => each.toFixed(5)).join(", ")),
    ],
    ...compared.map((other, column) => column < row && between(pin.position, other.position)),
  ]);
  return card(
    "Positions",
    pinMap(
      pins.toSorted((one, other) => isGolden(other) - isGolden(one)),
      signal,
    ),
    table(["Source", ...compared.map((pin) => `To ${pin.letter}`)], rows, { class: "distances" }),
  );
}

async function decided(contributors) {
  const answers = await Promise.all(
    contributors.slice(0, FOLLOWED).map(({ id }) => get(`${MASTERING}/decisions`, { recordId: id })),
  );
  const standing = new Map(answers.flatMap((each) => each.results).map((each) => [each.id, each]));
  return standing.size > 0 && card("Decisions", await decisionTable([...standing.values()]));
}

/** A well's wellbores are made from the same raw records as it is. */
async function relatives(entity, golden, known) {
  const wellbore = (raw) =>
    get(`${MASTERING}/links/${segment(withoutVersion(raw))}`, { kind: "osdu:wks:master-data--Wellbore:1.*.*" }).catch(
      unless(403, 404),
    );
  const raws = [...known.values()].slice(0, FOLLOWED).flatMap((each) => each.ancestry?.parents[0] ?? []);
  const ids =
    entity === "Well"
      ? (await Promise.all(raws.map(wellbore))).flatMap((each) => each?.masterId ?? [])
      : [golden.data.WellID].filter((each) => typeof each === "string").map(withoutVersion);
  const found = [...(await records(ids)).values()];
  return (
    found.length > 0 &&
    card(
      entity === "Well" ? "Wellbores" : "Well",
      h(
        "ul.reasons",
        found.map((each) =>
          h(
            "li",
            link(href("record", each.id), nameOf(each)),
            " ",
            muted(each.data.ExtensionProperties?.API12?.toString()),
          ),
        ),
      ),
    )
  );
}
