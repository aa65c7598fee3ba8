// Very many wells on a map. They are stamped into the pixels of canvas tiles, so dragging only moves pictures, and
// a zoom costs far less than drawing each as a shape.

import { TILE, canvasTiles } from "./map.js";

const ONE_RECORD = { fill: "#ffffff", edge: "#6f9a9a" };
const SEVERAL = { fill: "#0f6b6b", edge: "#0f6b6b" };
const REACH = 9;
const FEW = 2000;

export class Dots {
  #map;
  #batches = [];
  #tiles = new Map();

  constructor(map) {
    this.#map = map;
    const draw = (pen, place) => {
      this.#tiles.set(pen.canvas, place);
      this.#paint(pen, place, this.#batches);
    };
    canvasTiles(draw, { zIndex: 2, className: "dots" })
      .on("tileunload", ({ tile }) => this.#tiles.delete(tile))
      .addTo(map);
  }

  /** Positions are kept from 0 to 1 across the world, in plain arrays that are quick to run through. */
  add(wells) {
    const batch = { wells, xs: new Float64Array(wells.length), ys: new Float64Array(wells.length) };
    wells.forEach(({ latitude, longitude }, at) => {
      const { x, y } = this.#map.project([latitude, longitude], 0);
      [batch.xs[at], batch.ys[at]] = [x / TILE, y / TILE];
    });
    this.#batches.push(batch);
    for (const [canvas, place] of this.#tiles) this.#paint(canvas.getContext("2d"), place, [batch]);
  }

  inView() {
    return this.#within(this.#map.getPixelBounds());
  }

  /** The wells under the pointer. */
  at(latlng) {
    return this.#within(around(this.#map.project(latlng), 0));
  }

  #within(pixels) {
    const found = [];
    visit(this.#batches, this.#map.getZoom(), pixels, (well) => found.push(well));
    return found;
  }

  #paint(pen, { x, y, z }, batches) {
    const { width } = pen.canvas;
    const [corner, density] = [L.point(x * TILE, y * TILE), width / TILE];
    const isCrowded = this.#batches.reduce((count, { wells }) => count + wells.length, 0) > FEW;
    const radius = Math.max(isCrowded ? 1 : 4, Math.min(6, z - 7.5));
    const [one, several] = [ONE_RECORD, SEVERAL].map((style) => stamp(style, radius, density));
    let image;
    visit(batches, z, around(corner, TILE), (well, across, down) => {
      image ??= pen.getImageData(0, 0, width, width);
      press(
        image,
        well.records > 1 ? several : one,
        Math.floor((across - corner.x) * density),
        Math.floor((down - corner.y) * density),
      );
    });
    if (image) pen.putImageData(image, 0, 0);
  }
}

const around = (corner, size) => ({
  min: corner.subtract([REACH, REACH]),
  max: corner.add([size + REACH, size + REACH]),
});

function visit(batches, zoom, { min, max }, found) {
  const scale = TILE * 2 ** zoom;
  const [left, top, right, bottom] = [min.x, min.y, max.x, max.y].map((each) => each / scale);
  for (const { wells, xs, ys } of batches) {
    for (let at = 0; at < xs.length; at++) {
      if (xs[at] >= left && xs[at] <= right && ys[at] >= top && ys[at] <= bottom)
        found(wells[at], xs[at] * scale, ys[at] * scale);
    }
  }
}

/** The pixels of one dot. The smallest are too small to be hollow. */
function stamp({ fill, edge }, radius, density) {
  const middle = Math.ceil(radius * density);
  const pen = new OffscreenCanvas(2 * middle, 2 * middle).getContext("2d", { willReadFrequently: true });
  for (const [colour, inset] of radius > 2
    ? [
        [edge, 0],
        [fill, 1.4],
      ]
    : [[edge, -0.2]]) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(middle, middle, (radius - inset) * density, 0, 2 * Math.PI);
    pen.fill();
  }
  return pen.getImageData(0, 0, 2 * middle, 2 * middle);
}

function press({ data, width }, { data: ink, width: size }, middleX, middleY) {
  const [left, top] = [middleX - size / 2, middleY - size / 2];
  for (let y = Math.max(top, 0); y < Math.min(top + size, width); y++) {
    for (let x = Math.max(left, 0); x < Math.min(left + size, width); x++) {
      const from = 4 * ((y - top) * size + x - left);
      const to = 4 * (y * width + x);
      if (ink[from + 3] > 0 && ink[from + 3] >= data[to + 3])
        for (let part = 0; part < 4; part++) data[to + part] = ink[from + part];
    }
  }
}
