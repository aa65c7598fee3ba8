// Every standing decision.

import { MASTERING, get } from "../api.js";
import { empty, h, heading, link } from "../dom.js";
import { decisionTable } from "../parts/decision-table.js";
import { href } from "../routes.js";

export async function decisions({ query }) {
  const { results, cursor } = await get(`${MASTERING}/decisions`, { cursor: query.cursor });
  return h(
    "div.page",
    heading("Decisions", "Oldest first. They outlive reloads and rule changes.", link(href("review"), "Open cases")),
    h(
      "section.card",
      results.length
        ? await decisionTable(results)
        : empty("No decisions stand", "Joins, splits and overrides will be listed here."),
      cursor && h("p", link(href("decisions", "", { cursor }), "Later decisions")),
    ),
  );
}
