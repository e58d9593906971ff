// Events and facts as bars on a time axis.

import { openRow } from "./detail.js";
import { button, make } from "./dom.js";
import { DAY, dayOf, particulars, spelt, title } from "./words.js";

const saidAt = (row) => row.said_at ?? row.receipts[0]?.said_at;
const isInside = (share) => share >= 0 && share <= 100;

// The axis spans the period that was asked for, and else the rows.
function axisFor(rows, { since, until }) {
  const days = rows.flatMap((row) => [row.span.first, row.span.last, saidAt(row)]).filter(Boolean).map(dayOf);
  const earliest = since ? dayOf(since) : Math.min(...days);
  const latest = (until ? dayOf(until) : Math.max(...days)) + DAY;
  const margin = Math.max(DAY, (latest - earliest) * 0.03);
  const [start, end] = [earliest - margin, latest + margin];
  const width = Math.min(innerWidth, 1150) * (innerWidth > 640 ? 0.55 : 0.85);
  const share = (time) => (100 * (time - start)) / (end - start);
  return { share, ticks: days.length ? ticks(start, end, Math.max(3, Math.floor(width / 80))) : [] };
}

function ticks(start, end, most) {
  const wanted = (end - start) / DAY / most;
  const days = [1, 2, 7, 14].find((step) => step >= wanted);
  const months = [1, 2, 3, 6, 12, 24, 60, 120, 600, 12_000].find((step) => step * 30 >= wanted);
  const from = new Date(start);
  const firstMonth = Math.floor((from.getUTCFullYear() * 12 + from.getUTCMonth()) / months) * months;
  const at = (n) => (days ? Math.ceil(start / DAY) * DAY + n * days * DAY : new Date(0).setUTCFullYear(0, firstMonth + n * months));
  const parts = days ? { day: "numeric", month: "short" } : { year: "numeric", month: months < 12 ? "short" : undefined };
  return Array.from({ length: most + 2 }, (_, n) => at(n))
    .filter((time) => time >= start && time <= end)
    .map((time) => [time, spelt(time, parts)]);
}

function placed(node, ...shares) {
  const [left, right] = shares.map((share) => Math.min(100, Math.max(0, share)));
  node.style.left = `${left}%`;
  if (right !== undefined) node.style.width = `${right - left}%`;
  return node;
}

function track(row, { share, ticks }) {
  const { first, last } = row.span;
  const marks = ticks.map(([time]) => placed(make("i", "tick"), share(time)));
  if (!first && !last) return make("span", "track", ...marks);
  const stillHolds = "superseded" in row && !row.superseded;
  const right = last ? share(dayOf(last) + DAY) : stillHolds ? 100 : share(dayOf(first)) + 12;
  const left = first ? share(dayOf(first)) : right - 12;
  const shape = !first ? "open-start" : !last ? "open-end" : first === last ? "" : "vague";
  const bar = placed(make("i", `bar ${row.status ?? ""} ${shape}`), left, right);
  if (!saidAt(row)) return make("span", "track", ...marks, bar);
  const said = share(dayOf(saidAt(row)) + DAY / 2);
  const link = placed(make("i", "link"), ...(said > right ? [right, said] : [Math.min(said, left), left]));
  return make("span", "track", ...marks, link, bar, isInside(said) && placed(make("i", "said"), said));
}

export function chart(rows, period = {}) {
  const axis = axisFor(rows, period);
  const labels = axis.ticks.map(([time, text]) => placed(make("span", "", text), axis.share(time)));
  const lines = rows.map((row) => {
    const words = make("span", "words", title(row), make("small", "", particulars(row)));
    return button(row.id, `event row ${row.superseded ? "earlier" : ""}`, () => openRow(row), words, track(row, axis));
  });
  return [make("div", "axis", make("span", "track", ...labels)), ...lines];
}
