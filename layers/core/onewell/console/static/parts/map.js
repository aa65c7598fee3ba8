// Leaflet maps: a frame with a grid of degrees or the operator's base map, and the small map of a few records.

import { settings } from "../api.js";
import { h } from "../dom.js";

export const MAX_ZOOM = 19;
export const TILE = 256;

const LABELLED_FROM = 2 * TILE;
const GRID_STEPS = [30, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001];

/** Leaflet needs to know its size, so `ready` gets the map once the element is on the page. */
export function mapFrame(label, signal, ready, options = {}) {
  const element = h("div.map", { role: "region", "aria-label": label });
  let map;
  const observer = new ResizeObserver(() => {
    if (map || !element.clientWidth) return map?.invalidateSize();
    const { baseMap } = settings;
    map = L.map(element, {
      minZoom: 2,
      maxZoom: MAX_ZOOM,
      attributionControl: false,
      fadeAnimation: false,
      ...options,
    });
    L.control.scale().addTo(map);
    (baseMap
      ? L.tileLayer(baseMap.tiles)
      : canvasTiles((pen, place) => drawGrid(pen, place, element.clientWidth > LABELLED_FROM))
    ).addTo(map);
    if (baseMap?.credit) element.append(h("small.credit", baseMap.credit));
    ready(map);
  });
  observer.observe(element);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    // Leaflet ends a zoom on a timer, which fails if the map has gone by then.
    setTimeout(() => map?.remove(), 500);
  });
  return element;
}

/** A layer whose tiles are drawn by `draw(pen, {x, y, z})`. */
export function canvasTiles(draw, options) {
  const layer = L.gridLayer({ noWrap: true, updateWhenZooming: false, ...options });
  layer.createTile = (place) => {
    const size = Math.round(TILE * devicePixelRatio);
    const canvas = h("canvas", { width: size, height: size });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    pen.scale(size / TILE, size / TILE);
    draw(pen, place);
    return canvas;
  };
  return layer;
}

function drawGrid(pen, { x, y, z }, hasRoom) {
  const crs = L.CRS.EPSG3857;
  const corner = L.point(x * TILE, y * TILE);
  const [northWest, southEast] = [corner, corner.add([TILE, TILE])].map((point) => crs.pointToLatLng(point, z));
  const step = GRID_STEPS.findLast((each) => each >= (southEast.lng - northWest.lng) / 2) ?? GRID_STEPS[0];
  const lines = (from, to) => {
    const first = Math.floor(from / step);
    return Array.from({ length: Math.ceil(to / step) - first + 1 }, (_, n) => Number(((first + n) * step).toFixed(3)));
  };
  pen.font = "10px system-ui, sans-serif";
  for (const latitude of lines(southEast.lat, northWest.lat)) {
    for (const longitude of lines(northWest.lng, southEast.lng)) {
      const at = crs.latLngToPoint(L.latLng(latitude, longitude), z).subtract(corner).round();
      pen.fillStyle = "#dde4e3";
      pen.fillRect(at.x, 0, 1, TILE);
      pen.fillRect(0, at.y, TILE, 1);
      pen.fillStyle = "#7d8c8d";
      const labelled = (Math.round(latitude / step) + Math.round(longitude / step)) % 2 === 0;
      if (hasRoom && labelled) pen.fillText(`${latitude}°, ${longitude}°`, at.x + 4, at.y - 4);
    }
  }
}

/** Lettered pins, each `{letter, title, position}`, joined to the first by a line. */
export function pinMap(pins, signal) {
  const together = Map.groupBy(pins, (pin) => String(pin.position));
  return mapFrame(
    "Positions",
    signal,
    (map) => {
      map.fitBounds(
        pins.map((pin) => pin.position),
        { padding: [45, 45], maxZoom: pins.length > 1 ? MAX_ZOOM : 14, animate: false },
      );
      for (const [first, ...others] of together.values()) {
        const letters = [first, ...others].map((pin) => pin.letter).join(" ");
        const icon = L.divIcon({ html: h("span.pin", letters), className: "", iconSize: [0, 0] });
        L.polyline([pins[0].position, first.position], { color: "#5b6b6d", weight: 1.5, dashArray: "4 4" }).addTo(map);
        L.marker(first.position, { icon, title: first.title, keyboard: false }).addTo(map);
      }
    },
    { scrollWheelZoom: false },
  );
}
