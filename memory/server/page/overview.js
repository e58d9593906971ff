// How many events each year, month or day has. Pressing one zooms in on it.

import { go } from "./address.js";
import { button, make } from "./dom.js";
import { DAY, counted, dayOf, isoDay, spelt } from "./words.js";

const MOST_DAYS = 31;
const MOST_PERIODS = 24;
const monthOf = (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
const startOf = (month) => new Date(0).setUTCFullYear(0, month);

// Each has its first day and the day after its last.
function periods(first, last) {
  const days = (last - first) / DAY + 1;
  if (days <= MOST_DAYS) {
    const label = (from) => spelt(from, new Date(from).getUTCDate() === 1 ? { month: "short" } : { day: "numeric" });
    const day = (from) => ({ from, to: from + DAY, name: spelt(from, { dateStyle: "medium" }), label: label(from) });
    return Array.from({ length: days }, (_, n) => day(first + n * DAY));
  }
  const count = (months) => Math.floor(monthOf(last) / months) - Math.floor(monthOf(first) / months) + 1;
  const months = [1, 12, 120, 1200, 12_000].find((step) => count(step) <= MOST_PERIODS);
  return Array.from({ length: count(months) }, (_, n) => {
    const month = (Math.floor(monthOf(first) / months) + n) * months;
    const [from, year] = [startOf(month), `${Math.floor(month / 12)}${months > 12 ? "s" : ""}`];
    const name = months === 1 ? spelt(from, { month: "short", year: "numeric" }) : year;
    return { from, to: startOf(month + months), name, label: month % 12 ? spelt(from, { month: "short" }) : year };
  });
}

// From a day to its month, from that to its year, and from there to all.
function wider({ since, until }) {
  const month = since && monthOf(dayOf(since));
  const around = (months) => {
    const first = Math.floor(month / months) * months;
    return { since: isoDay(startOf(first)), until: isoDay(startOf(first + months) - DAY) };
  };
  const isWider = (period) => period.until >= until && (period.since < since || period.until > until);
  return (since && until && [1, 12].map(around).find(isWider)) || { since: "", until: "" };
}

function columns(dated, { since, until }) {
  // An event that only reaches into the period counts at its edge.
  const [earliest, latest] = [dated[0].day, dated.at(-1).day].map(dayOf);
  const first = since ? dayOf(since) : Math.min(earliest, until ? dayOf(until) : earliest);
  const last = until ? dayOf(until) : Math.max(latest, first);
  const all = periods(first, last).map((period) => ({ ...period, events: 0 }));
  for (const { day, events } of dated) (all.find(({ to }) => dayOf(day) < to) ?? all.at(-1)).events += events;
  const most = Math.max(...all.map(({ events }) => events));
  const labelEvery = Math.ceil((all.length * 36) / Math.min(innerWidth - 40, 1100));
  return all.map(({ from, to, name, label, events }, n) => {
    const height = make("i");
    height.style.height = events ? `max(3px, ${(100 * events) / most}%)` : 0;
    const zoom = () => go({ since: isoDay(from), until: isoDay(to - DAY) });
    const column = button(`period ${n ? from : ""}`, "period", zoom, make("span", "", height), make("small", "", n % labelEvery ? "" : label));
    const description = `${name}: ${counted(events, "event")}`;
    return Object.assign(column, { title: description, ariaLabel: description, tabIndex: n ? -1 : 0 });
  });
}

export function overview(counts, period, summary) {
  const dated = counts.filter(({ day }) => day);
  const zoomOut = (period.since || period.until) && button("wider", "quiet", () => go(wider(period)), "Zoom out");
  return [
    make("div", "summary", make("small", "", summary), zoomOut),
    dated.length && make("div", "periods", ...columns(dated, period)),
  ];
}
