import { count } from "../parts/format.js";

/** Where reviews are kept, and for how long. */
export function storageNotice({ onServer, keepDays }) {
  if (!onServer)
    return "Reviews stay only in this tab, and go when you close or reload it. To save them, open the private link that dxlens printed, or enter a key with the “review” scope.";
  const until = keepDays ? ` until ${count(keepDays, "day")} after their claim is exported` : "";
  return `Notes and verdicts are saved on the server${until}. Deleting a review removes them.`;
}
