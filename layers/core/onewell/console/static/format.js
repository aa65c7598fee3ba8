// Numbers, times and values in words.

export const number = (value) => value.toLocaleString("en-US");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const capital = (text) => text.replace(/^[a-z](?!\S*@)/, (first) => first.toUpperCase());
export const distance = (metres) =>
  metres < 1000 ? `${Math.round(metres)} m` : `${number(Math.round(metres / 100) / 10)} km`;
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
export const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const time = (instant) =>
  new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** A reason from the API, with the longest paths and ids in it cut to their last part. */
export const plainly = (reason) =>
  reason
    .replaceAll("data.NameAliases[#].AliasName", "identifier")
    .replaceAll("data.SpatialLocation.Wgs84Coordinates.features[#].geometry.coordinates", "position")
    .replace(/\bdata\.(\w+\[#\]\.)?(?=[A-Z])/g, "")
    .replace(/[\w-]+:master-data--\w+:(wke-\w{6})\w+/g, "$1…");

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
