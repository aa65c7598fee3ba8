// After a dry run: what a load would do, and the form to correct how its file is read.

import { card, failure, field, fill, h, link, muted, select } from "../dom.js";
import { counted } from "../format.js";
import { href } from "../routes.js";
import { ID, columnsCard } from "./load-columns.js";
import { holdWarnings } from "./load-hold.js";
import { outcome } from "./load-report.js";
import { tableCard } from "./load-table.js";

const DATE_ORDERS = [
  ["", "As the file shows"],
  ["MDY", "Month first"],
  ["DMY", "Day first"],
];
const REJECTS_SHOWN = 10;

/** Points to the form where a message ends with an option of the command line. */
const forThisPage = (message) => message.replace(/; [^;]*--(sheet|column|header)\b[^;]*$/, "; you can choose below");

/** `start` begins the load's next run, with the options that it is given. */
export function checkForm({ id, files: [report], holds, options: earlier = {} }, start) {
  const { refused, format, rows } = report;
  const columns = report.columns?.length > 0 && columnsCard(report, earlier);
  const options = columns && optionsCard(report, earlier);
  const [problem, draftKey] = [h("div"), `load-draft/${id}`];

  async function run(choices) {
    try {
      await start({ ...earlier, confirm: false, ...choices() });
      sessionStorage.removeItem(draftKey);
    } catch (error) {
      fill(problem, failure(error)).scrollIntoView({ block: "nearest" });
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    run(() => ({ ...(columns && options.chosen(columns.chosen())), dryRun: event.submitter.value !== "load" }));
  }

  // Another sheet or header row has other columns.
  const chooseTable = ({ sheet, headerLine }) => run(() => ({ sheet, headerLine, columns: {}, keep: [] }));
  const oninput = () => sessionStorage.setItem(draftKey, JSON.stringify(valuesOf(form)));
  const form = h(
    "form.stack",
    { onsubmit, oninput },
    refused
      ? [
          failure({ message: `This file cannot be loaded as it is: ${forThisPage(refused)}` }),
          h("p", link(href("loads"), "Choose another file or source")),
        ]
      : card(
          ["What it would do ", muted(`as ${format === "well list" ? "a well list" : format}; nothing is stored yet`)],
          holdWarnings(holds),
          outcome({
            ...report,
            rejects: report.rejects?.slice(0, REJECTS_SHOWN),
            warnings: report.warnings?.map((each) => ({ ...each, reason: forThisPage(each.reason) })),
          }),
        ),
    tableCard(report, earlier, chooseTable),
    columns && [columns.element, options.element],
    problem,
    h(
      "div.actions",
      (columns || !refused) && h("button", "Check again"),
      !refused && h("button.primary", { value: "load" }, `Load ${counted(rows, "row")}`),
    ),
  );
  restore(form, JSON.parse(sessionStorage.getItem(draftKey)) ?? {});
  return form;
}

function optionsCard({ columns, recognised, format }, earlier) {
  const idHeader = (recognised ?? earlier.columns)?.[ID] ?? "";
  const id = select({ name: "id" }, [["", "Automatic"], ...columns.map(({ header }) => header)], idHeader);
  const order = select({ name: "order" }, DATE_ORDERS, earlier.dateOrder);
  const asOf = h("input", { name: "asOf", type: "date", value: earlier.asOf?.slice(0, 10) });
  const replace = h("input", { name: "replace", type: "checkbox", checked: earlier.replace });
  const element = card(
    "Options",
    h(
      "div.fields",
      field("Each row's id", id, "By default, its API number"),
      field("Dates", order),
      format !== "WELL_HEADERS" && field("The list is as of", asOf, "By default, its name's date, or now"),
    ),
    format !== "WELL_HEADERS" &&
      h("div.options", h("label", replace, "This is the whole list: delete the source's wells that it lacks")),
  );
  const chosen = ({ columns, keep }) => ({
    columns: id.value === idHeader ? columns : { ...columns, [ID]: id.value },
    keep,
    dateOrder: order.value || undefined,
    asOf: asOf.value || undefined,
    replace: replace.checked,
  });
  return { element, chosen };
}

const namedIn = (form) => [...form.elements].filter((input) => input.name);
const property = (input) => (input.type === "checkbox" ? "checked" : "value");
const valuesOf = (form) => Object.fromEntries(namedIn(form).map((input) => [input.name, input[property(input)]]));

/** Puts back what the user had changed, but not yet checked, before a reload. */
function restore(form, values) {
  for (const input of namedIn(form)) if (input.name in values) input[property(input)] = values[input.name];
}
