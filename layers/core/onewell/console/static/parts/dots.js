// Very many wells on a map. They are painted on canvas tiles, so that dragging and zooming only move pictures.

import { TILE, canvasTiles } from "./map.js";

const STYLES = [
  { has: (well) => well.records === 1, fill: "#ffffff", edge: "#6f9a9a" },
  { has: (well) => well.records > 1, fill: "#0f6b6b", edge: "#0f6b6b" },
];
const REACH = 9;

/** Gives a well its `x` and `y`, each from 0 to 1 across the world. */
export function project(well) {
  const { x, y } = L.CRS.EPSG3857.latLngToPoint(L.latLng(well.latitude, well.longitude), 0);
  return Object.assign(well, { x: x / TILE, y: y / TILE });
}

export class Dots {
  #map;
  #wells = [];
  #tiles = new Map();

  constructor(map) {
    this.#map = map;
    const draw = (pen, place) => {
      this.#tiles.set(pen.canvas, place);
      this.#paint(pen, place, this.#wells);
    };
    canvasTiles(draw, { zIndex: 2, className: "dots" }).on("tileunload", ({ tile }) => this.#tiles.delete(tile)).addTo(map);
  }

  add(wells) {
    this.#wells = this.#wells.concat(wells);
    for (const [canvas, place] of this.#tiles) this.#paint(canvas.getContext("2d"), place, wells);
  }

  inView() {
    const { min, max } = this.#map.getPixelBounds();
    return within(this.#wells, this.#map.getZoom(), min.x, min.y, max.x, max.y);
  }

  /** The wells under the pointer. */
  at(latlng) {
    const { x, y } = this.#map.project(latlng);
    return within(this.#wells, this.#map.getZoom(), x - REACH, y - REACH, x + REACH, y + REACH);
  }

  #paint(pen, { x, y, z }, wells) {
    const [left, top, scale] = [x * TILE, y * TILE, TILE * 2 ** z];
    const near = within(wells, z, left - REACH, top - REACH, left + TILE + REACH, top + TILE + REACH);
    const radius = Math.max(this.#wells.length > 2000 ? 1 : 3.5, Math.min(6, z - 7.5));
    for (const { has, fill, edge } of STYLES) {
      pen.fillStyle = radius > 1.5 ? fill : edge;
      pen.strokeStyle = edge;
      pen.lineWidth = 1.5;
      for (const well of near.filter(has)) {
        const [across, down] = [well.x * scale - left, well.y * scale - top];
        if (radius <= 1.5) {
          pen.fillRect(across - radius, down - radius, 2 * radius, 2 * radius);
          continue;
        }
        pen.beginPath();
        pen.arc(across, down, radius - 0.5, 0, 2 * Math.PI);
        pen.fill();
        pen.stroke();
      }
    }
  }
}

function within(wells, zoom, ...pixels) {
  const [left, top, right, bottom] = pixels.map((each) => each / (TILE * 2 ** zoom));
  return wells.filter(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom);
}
