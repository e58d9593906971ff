// How days, rows and amounts are written.

export const DAY = 86_400_000;
const NOT_SO = { denied: "Did not happen: ", cancelled: "Cancelled: " };

export const dayOf = (iso) => Date.parse(iso.slice(0, 10));
export const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
export const spelt = (time, parts) => new Date(time).toLocaleDateString(undefined, { timeZone: "UTC", ...parts });
export const fullDate = (iso) => spelt(dayOf(iso), { day: "numeric", month: "short", year: "numeric" });
export const moment = (iso) => (iso ? `${fullDate(iso)}, ${iso.slice(11, 16)}` : "undated");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export function spanText({ first, last }) {
  if (!first) return last ? `by ${fullDate(last)}` : "undated";
  if (!last) return `from ${fullDate(first)}`;
  return first === last ? fullDate(first) : `${fullDate(first)} – ${fullDate(last)}`;
}

export function title(row) {
  const subject = ["user", "assistant"].includes(row.subject) ? "" : `${row.subject} `;
  return capital((NOT_SO[row.status] ?? "") + subject + (row.predicate ?? `${row.attribute}: ${row.value}`));
}

export function particulars(row) {
  const isCorrected = row.receipts.some((receipt) => receipt.corrected);
  return dotted(
    row.at ? moment(row.at) : spanText(row.span),
    row.status === "planned" && "planned",
    row.superseded && "no longer holds",
    isCorrected ? "corrected" : row.time_phrase && `“${row.time_phrase}”`,
    row.subject === "assistant" && "assistant",
    row.project,
  );
}
