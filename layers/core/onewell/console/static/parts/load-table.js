// After a dry run: which sheet and which header row were read, to choose others.

import { action } from "../controls.js";
import { badge, card, field, h, muted, select, table } from "../dom.js";

const NO_HEADER = 0;

/** `choose` is given the `sheet` and `headerLine` to read the file by. */
export function tableCard({ sheet, sheets = [], headerLine, firstLines = [], refused }, earlier, choose) {
  if (sheets.length < 2 && !firstLines.length) return null;
  const read = sheet ?? earlier.sheet ?? "";
  const onchange = (event) => choose({ sheet: event.target.value });
  const chooseLine = (line) => choose({ sheet: earlier.sheet, headerLine: line });
  const width = Math.max(...firstLines.map(({ cells }) => cells.length));

  const rows = firstLines.map(({ line, cells }) => {
    const style = line === headerLine ? (text) => h("strong", text) : line < headerLine ? muted : String;
    const use = { class: "plain", "aria-label": `Use line ${line} as the header` };
    return [
      line,
      line === headerLine ? badge("info", "Header") : action("Use as header", () => chooseLine(line), use),
      ...Array.from({ length: width }, (_, place) => style(cells[place] ?? "")),
    ];
  });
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
        table(["Line", "", ...Array.from({ length: width }, (_, place) => `Column ${place + 1}`)], rows),
        headerLine !== NO_HEADER && action("There is no header row", () => chooseLine(NO_HEADER), { class: "plain" }),
      ),
  );
}
