// One faithfulness score over successive windows of features, a line for each method.
import { svg } from "../parts/dom.js";
import { decimal } from "../parts/format.js";
import { methodTitle, seriesOf } from "./methods.js";

const WINDOW = 5;
const PLOT = { left: 42, right: 300, top: 10, bottom: 122 };
const MARKERS = ["m-3.5 0a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z", "m0-4 4 7h-8z"];

function series(method, points) {
  const markers = points.map((point) => `M${point}${MARKERS[seriesOf(method)]}`).join("");
  return svg(
    `g.series.series-${seriesOf(method)}`,
    svg("polyline", { points: points.join(" ") }),
    svg("path", { d: markers }),
  );
}

export const seriesKey = (method) =>
  svg(
    "svg.series-key",
    { viewBox: "0 0 30 10", "aria-hidden": true },
    series(method, [
      [-9, 5],
      [15, 5],
      [39, 5],
    ]),
  );

/** The least of 1, 2 or 5 times a power of ten that reaches `value`. */
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].find((step) => step * power >= value) * power;
}

export function curves(methods, score) {
  const values = methods.map((result) => result.curves[score]);
  const windows = values[0].length;
  const top = roundedUp(Math.max(0.01, ...values.flat()));
  const x = (place) => PLOT.left + ((PLOT.right - PLOT.left) * (place + 0.5)) / windows;
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / top;
  // The methods often agree, and would then hide each other.
  const nudge = (at) => 4 * (at - (methods.length - 1) / 2);
  const described = methods.map(
    ({ method }, at) =>
      `${methodTitle(method)}: ${values[at].map((value) => decimal(value, 3)).join(", ")}`,
  );
  const level = (value) => [
    svg("line.gridline", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
    svg(
      "text",
      { x: PLOT.left - 6, y: y(value) + 3, "text-anchor": "end" },
      String(Number(value.toPrecision(2))),
    ),
  ];
  const tick = (_, place) =>
    place % Math.ceil(windows / 5) === 0 &&
    svg(
      "text",
      { x: x(place), y: PLOT.bottom + 16, "text-anchor": "middle" },
      `${place * WINDOW + 1}–${(place + 1) * WINDOW}`,
    );
  return svg(
    "svg.curves",
    {
      viewBox: "0 0 306 144",
      role: "img",
      "aria-label": `Curves of ${score} by window. ${described.join(". ")}`,
    },
    [0, top / 2, top].map(level),
    values[0].map(tick),
    methods.map(({ method }, at) =>
      series(
        method,
        values[at].map((value, place) => [x(place) + nudge(at), y(value)]),
      ),
    ),
  );
}
