// A question's answer, or the evidence where there is none.

import { given } from "./address.js";
import { chart } from "./chart.js";
import { byline, openSource } from "./detail.js";
import { button, byId, fill, make } from "./dom.js";
import { abandon, load, post } from "./service.js";
import { capital, counted, spanText } from "./words.js";

const MOST_ROWS = 50;
const MOST_PASSAGES = 3;
let asked = "";

async function answerTo(body) {
  const answer = await post("ask", body);
  return [answer, answer.status === "unknown" ? await post("search", { ...body, limit: MOST_PASSAGES }) : []];
}

function headline({ value, unit, status }) {
  if (status !== "answered") return status;
  const said = Array.isArray(value) ? value.join(", then ") : value && typeof value === "object" ? spanText(value) : value;
  return [said, unit !== "count" && unit].filter((part) => part || part === 0).join(" ");
}

function passageLine(passage) {
  const words = make("span", "words", make("span", "excerpt", passage.text), make("small", "", byline(passage)));
  return button(passage.turn_id, "row", () => openSource("What was said", passage.turn_id), words);
}

function answerCard([answer, passages]) {
  const rows = [...answer.events, ...answer.facts];
  return [
    make("p", "value", capital(headline(answer))),
    make("p", "", answer.text + (answer.status === "unknown" && rows.length ? " The nearest evidence:" : "")),
    ...(rows.length ? chart(rows.slice(0, MOST_ROWS)) : []),
    rows.length > MOST_ROWS && make("p", "note", `And ${counted(rows.length - MOST_ROWS, "more row")}.`),
    passages.length && make("p", "note", "What was said that comes closest:"),
    ...passages.map(passageLine),
    answer.sql && make("details", "", make("summary", "", "SQL"), make("code", "", answer.sql)),
  ];
}

// Asking may cost a call to a model, so a new filter or page does not ask again.
export function showAnswer() {
  const body = given("question", "project");
  const key = JSON.stringify([byId("space").value, body]);
  if (key === asked) return;
  asked = key;
  byId("answer").hidden = !body.question;
  if (!body.question) return abandon(byId("answer"));
  fill(byId("answer"), make("p", "", "Working on it…"));
  load(byId("answer"), answerTo(body), answerCard);
}

export function expireAnswer() {
  asked = "";
}
