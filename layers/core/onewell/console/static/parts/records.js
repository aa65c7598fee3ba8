// Reading OSDU records the way a data manager does: by name, position and well-header column.

import { settings } from "../api.js";
import { h, muted } from "../dom.js";
import { distance, shown } from "../format.js";

const EXTENSIONS = "data.ExtensionProperties.";
const NAMES = ["FacilityName", "OrganisationName", "FieldName", "BasinName", "GeoPoliticalEntityName"];
const LONGEST_VALUE = 120;

/** The name stands for WELL_NAME, which only repeats it. */
const COLUMNS = new Map(
  settings.columns.map((column, place) => [
    column === "WELL_NAME" ? "data.FacilityName" : EXTENSIONS + column,
    { column, place },
  ]),
);

/** A column that a source keeps has a name in capitals. The key's columns only repeat the source and its id. */
const KEPT = /^data\.ExtensionProperties\.(?!(?:CHOSEN_ID|DATASOURCE|PROJECT_NAME)$)([A-Z0-9][A-Z0-9_]{0,63})$/;

export const columnOf = (path) =>
  COLUMNS.get(path)?.column ?? (path === `${EXTENSIONS}WELL_NAME` ? undefined : KEPT.exec(path)?.[1]);
export const labelOf = (path) => columnOf(path) ?? path.replace(/^data\./, "");
export const inColumnOrder = (one, other) =>
  (COLUMNS.get(one)?.place ?? COLUMNS.size) - (COLUMNS.get(other)?.place ?? COLUMNS.size);

export const nameOf = (record) => shown(NAMES.map((name) => record?.data[name]).find(Boolean) ?? "Unnamed");
export const handleOf = (record) => [record.data.Source, record.data.FacilityID].filter(Boolean).map(shown).join("/");
export const letter = (place) => (place < 26 ? String.fromCharCode(65 + place) : String(place + 1));
export const tag = (text) => h("span.pin", text);
export const withoutVersion = (id) => id.slice(0, id.lastIndexOf(":"));

/** Each attribute by its path, with each extension as an attribute of its own. */
export function attributesOf({ data: { ExtensionProperties: extensions, ...data } }) {
  const under = (prefix, values) => Object.entries(values ?? {}).map(([name, value]) => [prefix + name, value]);
  return new Map([...under("data.", data), ...under(EXTENSIONS, extensions)]);
}

/** Those of the paths that are columns. For a well made from rows, the others only repeat them. */
export function worthShowing(paths) {
  const columns = paths.filter(columnOf);
  return (columns.some((path) => path.startsWith(EXTENSIONS)) ? columns : paths).sort(inColumnOrder);
}

export function positionOf(record) {
  const point = record?.data.SpatialLocation?.Wgs84Coordinates?.features?.[0]?.geometry?.coordinates;
  const [longitude, latitude] = Array.isArray(point) ? point : [];
  const valid = [longitude, latitude].every(Number.isFinite) && Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180;
  return valid ? [latitude, longitude] : undefined;
}

export const between = (one, other) => (one && other ? distance(L.latLng(one).distanceTo(other)) : muted("–"));

export function valueCell(value) {
  if (value == null) return h("span.muted", { role: "img", "aria-label": "no value" }, "–");
  const text = shown(value);
  if (text.length <= LONGEST_VALUE) return text;
  return h(
    "details",
    h("summary", `${text.slice(0, LONGEST_VALUE / 2)}…`),
    h("pre", typeof value === "string" ? value : JSON.stringify(value, null, 1)),
  );
}

/** "same", "alike" if they differ only in case, spacing or punctuation, or "differs". */
export function likeness(one, other) {
  if (shown(one) === shown(other)) return "same";
  const words = (text) => String(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  return typeof one === "string" && typeof other === "string" && words(one) === words(other) ? "alike" : "differs";
}

const SIGNS = {
  won: ["✓", "chosen"],
  same: ["=", "agrees"],
  alike: ["≈", "written differently"],
  differs: ["≠", "differs"],
};

export const sign = (state, label = SIGNS[state][1]) =>
  h("span.sign", { role: "img", "aria-label": label, class: state }, SIGNS[state][0]);
export const comparedCell = (state, value, note) =>
  h("td", { class: state }, h("div.signed", state && sign(state), valueCell(value)), note);
export const signsLegend = (...states) =>
  h(
    "p.legend",
    states.map((state) => [sign(state), SIGNS[state][1]]),
  );
