// A load that is held because it would take too much from a source: the numbers, and the question.

import { post } from "../api.js";
import { action, ask } from "../controls.js";
import { card, figures, h, muted } from "../dom.js";
import { number } from "../format.js";
import { loadPath } from "./transfers.js";
import { forgetWells } from "./well-list.js";

/** For a dry run. */
export const holdWarnings = (holds = []) =>
  holds.map(({ message }) => h("p.warning", `${message}. It will be held until you approve it.`));

/** `onDecided` is called once the load is approved or discarded. */
export const holdCard = ({ id, holds }, onDecided) =>
  card(
    ["This load is held ", muted("nothing is stored yet")],
    holds.map((hold) => [h("p.warning", `${hold.message}.`), losses(hold)]),
    h("p", "Approve it if that is meant. If the file is cut short or wrong, discard it."),
    h(
      "div.actions",
      action("Approve", () => decide(id, "approve").then(onDecided), { class: "primary" }),
      action("Discard", () => decide(id, "discard").then(onDecided)),
    ),
  );

/** For a row of the list of loads, which does not show the numbers, so approving shows them first. */
export function holdButtons({ id, holds }, onDecided) {
  const numbers = holds.map(({ message }) => h("p.warning", `${message}.`));
  const approve = () => ask("Approve this load?", numbers, "Approve", () => decide(id, "approve").then(onDecided));
  return h(
    "div.actions.held",
    action("Approve", approve),
    action("Discard", () => decide(id, "discard").then(onDecided)),
  );
}

async function decide(id, decision) {
  await post(`${loadPath(id)}/${decision}`);
  forgetWells();
}

function losses({ wells, deleted, identifiersLost, blanked }) {
  const counts = [
    ["Wells now", wells],
    ["Would be deleted", deleted],
    ["Would lose their API number or UWI", identifiersLost],
    ...Object.entries(blanked).map(([column, count]) => [`Would lose ${column}`, count]),
  ];
  return figures(Object.fromEntries(counts.filter(([, count]) => count).map(([name, count]) => [name, number(count)])));
}
