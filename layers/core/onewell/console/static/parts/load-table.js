// After a dry run: which sheet and which header row were read, to choose others.

import { action } from "../controls.js";
import { badge, card, field, h, muted, select, table } from "../dom.js";

const NO_HEADER = 0;

/** `choose` is given the `sheet` and `headerLine` to read the file by. */
export function tableCard({ sheet, sheets = [], headerLine, firstLines = [], refused }, earlier, choose) {
  if (sheets.length < 2 && !firstLines.length) return null;
  const read = sheet ?? earlier.sheet ?? "";
  const onchange = (event) => choose({ sheet: event.target.value });
  const chooseLine = (line) => choose({ sheet: (sheets.length > 1 && read) || earlier.sheet, headerLine: line });
  const width = Math.max(...firstLines.map(({ cells }) => cells.length));

  const rows = firstLines.map(({ line, cells }) => {
    const style = line === headerLine ? (text) => h("strong", text) : line < headerLine ? muted : String;
    const use = { class: "plain", "aria-label": `Use line ${line} as the header` };
    const last = Math.max(cells.findLastIndex(Boolean), 0); // A title runs on over the empty cells after it.
    return h(
      "tr",
      h("td", line),
      h("td", line === headerLine ? badge("info", "Header") : action("Use as header", () => chooseLine(line), use)),
      cells.slice(0, last + 1).map((text, place) => h("td", { colspan: place === last && width - last }, style(text))),
    );
  });
  const other = h("input", { type: "number", min: 1, "aria-label": "Another line" });
  const summary =
    headerLine === undefined
      ? "Choose the header row"
      : headerLine === NO_HEADER
        ? "The file has no header row"
        : `The header is line ${headerLine}`;

  return card(
    "Table",
    sheets.length > 1 &&
      h("div.fields", field("Sheet", select({ onchange }, read ? sheets : [["", "Choose one"], ...sheets], read))),
    rows.length > 0 &&
      h(
        "details",
        { open: Boolean(refused) || headerLine !== 1 },
        h("summary", summary, " ", muted("the file's first lines")),
        table(["Line", "", ...Array.from({ length: width }, (_, place) => `Column ${place + 1}`)], rows, {
          class: "first-lines",
        }),
        h(
          "div.actions",
          "Another line",
          other,
          action("Use it", () => other.value && chooseLine(other.valueAsNumber)),
          headerLine !== NO_HEADER && action("There is no header row", () => chooseLine(NO_HEADER)),
        ),
      ),
  );
}
