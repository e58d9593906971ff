// What happened in a period, by project and day.

import { given } from "./address.js";
import { openSource } from "./detail.js";
import { button, byId, make } from "./dom.js";
import { complain, get, load } from "./service.js";
import { capital, counted, dayOf, dotted, spanText, spelt } from "./words.js";

function entryLine({ id, text, at, kind, source }) {
  const words = make("span", "words", capital(text), make("small", "", dotted(at?.slice(11, 16), source === id ? kind !== "event" && kind : source)));
  return button(id, "row", () => openSource(capital(text), id), words);
}

function projectCard([project, entries], _, all) {
  const days = [...Map.groupBy(entries, ({ day }) => day)].flatMap(([day, some]) => [
    make("p", "note", spelt(dayOf(day), { weekday: "long", day: "numeric", month: "short", year: "numeric" })),
    ...some.map(entryLine),
  ]);
  return [(project || all.length > 1) && make("h2", "", project ?? "Outside projects"), make("div", "card", ...days)];
}

async function copy(text, pressed) {
  try {
    await navigator.clipboard.writeText(text);
    pressed.textContent = "Copied";
  } catch {
    complain(copy, "The browser keeps its clipboard from this page. `yester recap` prints the same text.");
  }
}

export function showRecap() {
  load(byId("recap"), get("recap", given("since", "until", "project")), ({ text, since, until, entries, left_out }) => [
    make("div", "summary",
      make("small", "", dotted(spanText({ first: since, last: until }), left_out && `${counted(left_out, "more line")} of busy days on the timeline`)),
      entries.length && button("copy", "quiet", ({ target }) => copy(text, target), "Copy as text")),
    ...[...Map.groupBy(entries, ({ project }) => project)].flatMap(projectCard),
    !entries.length && make("div", "card", make("p", "", "Nothing is known to have happened in this period.")),
  ]);
}
