// Plain data as the API sends it.

/** Whether two values are equal all the way down. A field that is null counts as absent. */
export function same(a, b) {
  if (a === b || (a == null && b == null)) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  return Object.keys({ ...a, ...b }).every((key) => same(a[key], b[key]));
}

// Not crypto.randomUUID, which a page on plain HTTP lacks.
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export const codesWith = (verdict, lines) =>
  lines.filter((line) => line.verdict === verdict).map((line) => line.code);
