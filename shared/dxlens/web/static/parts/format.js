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

/** A moment in the coder's own time zone: the time alone if it is today's. */
export function moment(iso) {
  const at = new Date(iso);
  const today = at.toDateString() === new Date().toDateString();
  return at.toLocaleString("en-US", {
    dateStyle: today ? undefined : "medium",
    timeStyle: "short",
  });
}

/** A caller as the audit log names it, less the prefix that says how it signed in. */
export const person = (caller) => caller.replace(/^(key|jwt):/, "");

export function ageAndSex({ age, sex }) {
  const years = age == null ? "" : age < 1 ? "Under 1 y" : `${Math.floor(age)} y`;
  return [years, sex].filter(Boolean).join(", ");
}

/** Its own id, or else the start of its review's: two encounters may begin with the same words. */
export const encounterName = (ownId, reviewId) => ownId || `#${reviewId.slice(0, 6)}`;
