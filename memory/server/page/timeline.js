// The events that pass the filters, a page at a time.

import { given, go, shown } from "./address.js";
import { showAnswer } from "./answer.js";
import { chart } from "./chart.js";
import { button, byId, fill, make } from "./dom.js";
import { overview } from "./overview.js";
import { get, load } from "./service.js";
import { counted } from "./words.js";

const PAGE_SIZE = 50;
let isTurning = false;

const totalOf = (counts) => counts.reduce((sum, { events }) => sum + events, 0);
const lastOffset = (total) => Math.max(0, Math.ceil(total / PAGE_SIZE) - 1) * PAGE_SIZE;

async function pageOf(filters) {
  const counts = await get("event_counts", filters);
  const offset = Math.min(Math.max(0, parseInt(shown("offset")) || 0), lastOffset(totalOf(counts)));
  const { events } = await get("timeline", { ...filters, limit: PAGE_SIZE, offset, newest_first: true });
  return { counts, offset, events };
}

function pager(offset, total) {
  const last = lastOffset(total);
  const stops = { Newest: 0, "← Newer": Math.max(0, offset - PAGE_SIZE), "Older →": Math.min(last, offset + PAGE_SIZE), Oldest: last };
  return Object.entries(stops).map(([name, to]) => {
    const turn = () => {
      isTurning = true;
      go({ offset: to });
    };
    return Object.assign(button(name, "", turn, name), { disabled: to === offset });
  });
}

export async function showTimeline() {
  showAnswer();
  const filters = given("about", "subject", "since", "until", "project");
  const reply = pageOf(filters);
  await load(byId("events"), reply, ({ counts, offset, events }) => {
    const total = totalOf(counts);
    const part = total > PAGE_SIZE ? `${(offset + 1).toLocaleString()}–${(offset + events.length).toLocaleString()} of ` : "";
    const none = Object.keys(filters).length ? "No event matches these filters." : "No events yet. `yester consolidate PATH` adds them.";
    fill(byId("overview"), ...overview(counts, filters, part + counted(total, "event")));
    fill(byId("pager"), ...(total > PAGE_SIZE ? pager(offset, total) : []));
    return events.length ? chart(events, filters) : [make("p", "", none)];
  }, [byId("overview"), byId("pager")]);
  if (isTurning) {
    byId("overview").scrollIntoView();
    byId("events").querySelector(".row")?.focus({ preventScroll: true });
  }
  isTurning = false;
}
