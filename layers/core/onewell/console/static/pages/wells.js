// Search, beside a map of every well.

import { shortcuts } from "../controls.js";
import { empty, failure, fill, h, link, load, loading, muted } from "../dom.js";
import { byName, counted, number } from "../format.js";
import { Dots } from "../parts/dots.js";
import { MAX_ZOOM, mapFrame } from "../parts/map.js";
import { allWells, describe, isPlaced, search } from "../parts/well-list.js";
import { href, note, refresh } from "../routes.js";

const LISTED = 50;
const TYPING_MS = 150;
const views = {};

const position = (well) => [well.latitude, well.longitude];

export async function wells({ query, signal }) {
  const entity = query.entity === "Wellbore" ? "Wellbore" : "Well";
  const noun = entity.toLowerCase();
  const marks = L.layerGroup();
  const results = h("div.results");
  const total = h("p.muted", { role: "status" });
  const box = h("input", {
    type: "search",
    value: query.q,
    autofocus: true,
    oninput,
    "aria-label": "Search",
    placeholder: "Name, alias or API number",
  });
  const other = entity === "Well" ? "Wellbore" : "Well";
  const switcher = link(href("wells", "", { entity: other }), `Show ${other.toLowerCase()}s`);
  let map, dots, typing;
  let [all, complete] = [[], false];

  async function start(made) {
    map = made.setView(...(views[entity] ?? [[30, -40], 2])).addLayer(marks);
    dots = new Dots(map);
    pointing(map, dots);
    map.on("moveend", () => {
      if (all.some(isPlaced) && !signal.aborted) views[entity] = [map.getCenter(), map.getZoom()];
      if (!box.value.trim()) list();
    });
    list();
    try {
      for await (const some of allWells(entity, signal)) take(some);
      complete = true;
      const unplaced = all.filter((well) => !isPlaced(well)).length;
      fill(total, counted(all.length, `golden ${noun}`), unplaced > 0 && `, ${number(unplaced)} without a position`);
      if (!box.value.trim()) list();
    } catch (error) {
      fill(total, failure(error, refresh));
    }
  }

  function take(some) {
    const [first, placed] = [!all.length, some.filter(isPlaced)];
    all = all.concat(some);
    dots.add(placed);
    fill(total, loading(`${counted(all.length, noun)} so far…`));
    if (box.value.trim()) return;
    if (!views[entity] && placed.length)
      map.fitBounds(bulkOf(placed), { padding: [30, 30], maxZoom: 14, animate: false });
    else if (first) list();
  }

  function oninput() {
    note("wells", "", { q: box.value, entity: query.entity });
    clearTimeout(typing);
    typing = setTimeout(list, TYPING_MS);
  }

  function list() {
    const what = box.value.trim();
    load(results, async () => (what ? found(what) : browsed()));
  }

  async function found(what) {
    const { wells, more } = await search(what, entity);
    if (what !== box.value.trim() || signal.aborted) return;
    mark(wells.filter(isPlaced));
    if (!wells.length)
      return empty(
        `No ${noun} fits`,
        "Try the start of any source's name for it, or of its API number: three characters or more.",
      );
    return listing(more ? `The first ${wells.length} matches` : counted(wells.length, "match", "matches"), wells);
  }

  function browsed() {
    mark([]);
    if (!all.length) {
      return (
        complete &&
        empty(`No ${noun}s yet`, link(href("loads"), "Load a file"), ", or run ", h("code", "onewell load"), ".")
      );
    }
    if (!all.some(isPlaced)) return listing("None has a position", all.slice(0, LISTED));
    const visible = dots.inView();
    const title = `${number(visible.length)} on the map${visible.length > LISTED ? `, of which ${LISTED} are listed` : ""}`;
    return listing(title, visible.slice(0, LISTED));
  }

  function mark(placed) {
    const style = {
      radius: 8,
      color: "#7a5200",
      weight: 2,
      fillColor: "#f0b93b",
      fillOpacity: 0.9,
      interactive: false,
    };
    marks.clearLayers();
    for (const well of placed) L.circleMarker(position(well), style).addTo(marks);
    if (placed.length) map.fitBounds(placed.map(position), { padding: [50, 50], maxZoom: 13, animate: false });
  }

  function onkeydown(event) {
    const stops = [box, ...results.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }

  shortcuts(signal, { "/": () => box.select() });
  return h(
    "div.split",
    h("aside", { onkeydown }, h("div.top", h("div.row", h("h1", `${entity}s`), switcher), total, box), results),
    h(
      "div.stage",
      mapFrame(`Map of the ${noun}s`, signal, start),
      h("p.legend", h("span.dot.filled"), "Several records", h("span.dot"), "One record"),
    ),
  );
}

const listing = (title, wells) => [
  h("h2", title),
  h(
    "ul.list",
    wells
      .toSorted((one, other) => byName(one.name, other.name))
      .map((well) =>
        h(
          "li",
          link(
            href("record", well.id),
            h("span.row", h("strong", well.name), muted(counted(well.records, "record"))),
            describe(well),
          ),
        ),
      ),
  ),
];

/** Bounds that a few wrong positions cannot stretch across the world. */
function bulkOf(wells) {
  const spare = Math.floor(wells.length / 500);
  const [latitudes, longitudes] = ["latitude", "longitude"].map((axis) =>
    Float64Array.from(wells, (well) => well[axis]).sort(),
  );
  return [spare, wells.length - 1 - spare].map((place) => [latitudes[place], longitudes[place]]);
}

/** Names what is under the pointer. A click opens one well, or goes closer to several. */
function pointing(map, dots) {
  const tip = L.tooltip({ direction: "top", offset: [0, -8] });
  map.on("mousemove", ({ latlng, originalEvent }) => {
    const near = originalEvent.buttons ? [] : dots.at(latlng);
    map.getContainer().classList.toggle("pointing", near.length > 0);
    if (!near.length) return tip.remove();
    tip
      .setLatLng(latlng)
      .setContent(h("span", near.length === 1 ? near[0].name : `${number(near.length)} here`))
      .addTo(map);
  });
  map.on("mouseout zoomstart", () => tip.remove());
  map.on("click", ({ latlng }) => {
    const near = dots.at(latlng);
    if (near.length === 1) location.hash = href("record", near[0].id);
    else if (near.length) map.setView(latlng, Math.min(map.getZoom() + 3, MAX_ZOOM));
  });
}
