export const number = (value) => value.toLocaleString("en-US");

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** No model is certain, however the figure rounds. */
export function percent(probability) {
  if (probability < 0.005) return "<1%";
  return `${Math.min(99, Math.round(probability * 100))}%`;
}

export function decimal(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  return value < 0 && Number(size) ? `−${size}` : size;
}

export const signed = (value) => (value >= 0.005 ? "+" : "") + decimal(value);

export const sentenceCase = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** Labels that are not ICD codes are their own title. */
export const titleOf = ({ code, title }) => (title === code ? "" : title);
