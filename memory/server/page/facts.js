// What holds now, each value with the ones that it replaced beneath it.

import { given, go, shown } from "./address.js";
import { chart } from "./chart.js";
import { button, byId, make } from "./dom.js";
import { get, load } from "./service.js";

const AT_FIRST = 200;

export function showFacts() {
  const filters = given("about", "as_of", "project");
  const limit = parseInt(shown("limit")) || AT_FIRST;
  load(byId("facts"), get("facts", { ...filters, limit: limit + 1 }), (facts) => {
    const none = Object.keys(filters).length ? "No fact matches these filters." : "No facts yet.";
    const more = facts.length > limit && button("more", "row", () => go({ limit: 2 * limit }, "more"), make("span", "words", "Show more"));
    return facts.length ? [...chart(facts.slice(0, limit)), more] : [make("p", "", none)];
  });
}
