// The open cases, one after another.

import { MASTERING, may, pages } from "../api.js";
import { keyed, shortcuts } from "../controls.js";
import { empty, h, link, load, muted } from "../dom.js";
import { counted, plainly } from "../format.js";
import { caseView } from "../parts/case.js";
import { undo } from "../parts/deciding.js";
import { href, note } from "../routes.js";

const MOST_LISTED = 300;

/** Where the steward was, so that when a case closes the next one takes its place. */
let lastPlace = 0;

export async function review({ id, signal }) {
  const cases = [];
  let more;
  for await (const page of pages(`${MASTERING}/cases`)) {
    cases.push(...page.results);
    more = Boolean(page.cursor);
    if (cases.length >= MOST_LISTED) break;
  }
  const undoing = may("steward") ? keyed("Undo", "u", () => undo()) : undefined;
  const detail = h("div.stage");
  const links = cases.map((each, place) =>
    h("a", { href: href("review", each.id), onclick: (event) => open(place, event) }, summary(each)),
  );
  let showing = new AbortController();

  function open(place, event) {
    if (!cases[place] || signal.aborted) return;
    event?.preventDefault();
    lastPlace = place;
    note("review", cases[place].id);
    links.forEach((each, at) => (each.ariaCurrent = at === place ? "true" : null));
    links[place].scrollIntoView({ block: "nearest" });
    showing.abort();
    showing = new AbortController();
    const shown = AbortSignal.any([signal, showing.signal]);
    detail.replaceChildren();
    load(detail, () => caseView(cases[place], shown));
  }

  const press = (key) => [key, () => detail.querySelector(`[aria-keyshortcuts="${key}"]`)?.click()];
  shortcuts(signal, {
    j: () => open(lastPlace + 1),
    k: () => open(lastPlace - 1),
    u: () => undoing?.click(),
    ...Object.fromEntries([..."sdno12345"].map(press)),
  });
  const named = cases.findIndex((each) => each.id === id);
  if (cases.length) open(named >= 0 ? named : Math.min(lastPlace, cases.length - 1));
  else
    detail.append(
      empty(
        "Nothing to review",
        "The rules have placed every record. A near miss or a doubtful match will wait here.",
      ),
    );

  return h(
    "div.split",
    h(
      "aside",
      h(
        "div.top",
        h("div.row", h("h1", "Review"), link(href("decisions"), "Decisions")),
        h("p.muted", more ? `The first ${cases.length} open cases` : counted(cases.length, "open case")),
      ),
      h(
        "div.results",
        h(
          "ul.list",
          links.map((each) => h("li", each)),
        ),
      ),
      h(
        "div.row.hints",
        h("span", h("kbd", "j"), h("kbd", "k"), " case ", h("kbd", "1"), "–", h("kbd", "5"), " candidate"),
        undoing,
      ),
    ),
    detail,
  );
}

function summary({ type, record, values, candidates, recordId }) {
  if (values)
    return [h("strong", plainly(Object.values(values).flat().join(", "))), h("small", "Too many records share this")];
  const entity = recordId.split(":")[1].replace("master-data--", "");
  return [
    h("span.row", h("strong", record.name || "Unnamed"), muted(counted(candidates.length, "candidate"))),
    h("small", `${entity} from ${record.source}, ${type}`),
  ];
}
