// After a dry run: how the file's headers were understood, to correct before it is loaded.

import { settings } from "../api.js";
import { card, failure, field, fill, h, link, muted, select, suggestions } from "../dom.js";
import { counted } from "../format.js";
import { href } from "../routes.js";

const ID = "CHOSEN_ID";
const DATE_ORDERS = [
  ["", "As the file shows"],
  ["MDY", "Month first"],
  ["DMY", "Day first"],
];

/** `earlier` holds the options of the run that gave this report, and `start` begins the next. */
export function columnsForm({ headers = [], recognised, refused, format, rows }, earlier, start) {
  const targets = Object.entries(recognised ?? earlier.columns ?? {});
  const idHeader = Object.fromEntries(targets)[ID];
  const inputs = headers.map((header) =>
    h("input", {
      list: "columns",
      placeholder: header === idHeader ? "The row's id" : "Not used",
      autocomplete: "off",
      value: targets.find(([column, chosen]) => chosen === header && column !== ID)?.[0],
    }),
  );
  const id = select({}, [["", "Automatic"], ...headers], idHeader);
  const order = select({}, DATE_ORDERS, earlier.dateOrder);
  const asOf = h("input", { type: "date", value: earlier.asOf });
  const replace = h("input", { type: "checkbox", checked: earlier.replace });
  const problem = h("div");

  /** Every column is named, even as left out, so that what is loaded is what the page shows. */
  function columns() {
    const chosen = {
      ...Object.fromEntries((refused ? [] : settings.columns).map((column) => [column, ""])),
      [ID]: id.value,
    };
    inputs.forEach((input, place) => {
      const column = input.value.trim().toUpperCase();
      if (chosen[column]) throw new Error(`Both “${chosen[column]}” and “${headers[place]}” are set to ${column}.`);
      if (column) chosen[column] = headers[place];
    });
    return chosen;
  }

  async function onsubmit(event) {
    event.preventDefault();
    const options = { dateOrder: order.value || undefined, asOf: asOf.value || undefined, replace: replace.checked };
    try {
      await start({ ...options, columns: headers.length ? columns() : {}, dryRun: event.submitter.value !== "load" });
    } catch (error) {
      fill(problem, failure(error));
    }
  }

  const refusal = refused && [
    failure({ message: `This file cannot be loaded as it is: ${refused}` }),
    h("p", link(href("loads"), "Choose another file or source")),
  ];
  if (refused && !headers.length) return refusal;
  return h(
    "form.stack",
    { onsubmit },
    refusal,
    card(
      [
        "Columns ",
        !refused &&
          muted(`${counted(rows, "row")} of ${format === "well list" ? "a well list" : format}; nothing is stored yet`),
      ],
      headers.length > 0 && [
        h(
          "p.muted",
          "Say what each of the file's headers holds. One that is not used is still kept in the raw record.",
        ),
        h(
          "div.fields",
          headers.map((header, place) => field(header, inputs[place])),
        ),
        suggestions("columns", settings.columns),
      ],
    ),
    headers.length > 0 &&
      card(
        "Options",
        h(
          "div.fields",
          field("Each row's id", id, "By default, its API number"),
          field("Dates", order),
          format !== "WELL_HEADERS" && field("The list is as of", asOf, "By default, now"),
        ),
        format !== "WELL_HEADERS" &&
          h("div.options", h("label", replace, "This is the whole list: delete the source's wells that it lacks")),
      ),
    problem,
    h(
      "div.actions",
      h("button", "Check again"),
      !refused && h("button.primary", { value: "load" }, `Load ${counted(rows, "row")}`),
    ),
  );
}
