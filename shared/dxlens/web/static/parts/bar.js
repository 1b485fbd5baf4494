import { svg } from "./dom.js";

/** A bar from zero to `value`, on a scale from `low` to `high`. Text beside it gives the value. */
export function bar(value, { low = 0, high = 1, tone = value < 0 ? "against" : "for" } = {}) {
  const place = (at) => (100 * (at - low)) / (high - low || 1);
  const [from, to] = [place(Math.min(0, value)), place(Math.max(0, value))];
  return svg(
    `svg.bar.${tone}`,
    { "aria-hidden": true },
    svg("rect", { x: `${from}%`, width: `${to - from}%`, height: "100%", rx: 2 }),
  );
}

/** The scale that holds zero and every value. */
export const scaleOf = (values) => ({ low: Math.min(0, ...values), high: Math.max(0, ...values) });
