// The dialog: the conversation behind a row, and the ways to mend or forget it.

import { button, byId, fill, make } from "./dom.js";
import { abandon, complain, get, load, post } from "./service.js";
import { counted, dotted, moment, particulars, spanText, title } from "./words.js";

const STATUSES = { happened: "happened", planned: "planned", denied: "did not happen", cancelled: "cancelled" };

function highlighted({ text, marks }) {
  // The offsets count code points, and JavaScript's strings do not.
  const characters = Array.from(text);
  const piece = (from, to) => characters.slice(from, to).join("");
  const pieces = [];
  let at = 0;
  for (const [start, end] of marks.toSorted((a, b) => a[0] - b[0])) {
    if (end > at) pieces.push(piece(at, Math.max(at, start)), make("mark", "", piece(Math.max(at, start), end)));
    at = Math.max(at, end);
  }
  return [...pieces, piece(at)];
}

export const byline = (passage) => dotted(passage.speaker, moment(passage.said_at), passage.project);
const turn = (passage) => make("p", `turn ${passage.role}`, make("small", "", byline(passage)), ...highlighted(passage));

export function openDetail(heading, ...content) {
  abandon(byId("detail-body"));
  byId("detail-title").textContent = heading;
  fill(byId("detail-body"), ...content);
  fill(byId("detail-actions"));
  if (!byId("detail").open) byId("detail").showModal();
  complain(byId("detail"), "");
}

// `id` is a row's or a turn's. `above` stays over the conversation.
export async function openSource(heading, id, ...above) {
  openDetail(heading, ...above);
  await load(byId("detail-body"), get("source", { id }), ({ passages }) => [...above, ...passages.map(turn)]);
  byId("detail-body").querySelector("mark")?.scrollIntoView({ block: "center" });
}

export function openRow(row) {
  openSource(title(row), row.id, make("small", "", particulars(row)));
  offerActions(row);
}

function offerActions(row) {
  const date = Object.assign(make("input"), { name: "date", placeholder: spanText(row.span), autocomplete: "off" });
  const status = row.status && make("select", "", ...Object.entries(STATUSES).map(([value, text]) => new Option(text, value, false, value === row.status)));
  const retract = () => confirmThen(row, "Retract", ["This row goes for good. Its conversation stays."], "correct", { id: row.id, retract: true });
  const forget = button("forget", "danger", () => act(() => post("forget", { id: row.id, dry_run: true }), (preview) => confirmForgetting(row, preview)), "Forget…");
  const form = make("form", "mend",
    make("label", "", "True date or period", date),
    status && make("label", "", "Status", status),
    make("div", "buttons", make("button", "", "Correct"), button("retract", "danger", retract, "Retract…"), forget));
  form.onsubmit = (event) => {
    event.preventDefault();
    const change = { date: date.value.trim() || undefined, status: status?.value === row.status ? undefined : status.value };
    if (!change.date && !change.status) return complain(byId("detail"), `Give the true date${status ? ", or another status" : ""}.`);
    act(() => post("correct", { id: row.id, ...change }), changed);
  };
  // An answer may read an event straight from a turn. No row is stored for it, so none can be mended.
  fill(byId("detail-actions"), row.id.includes(":") ? make("div", "buttons", forget) : form);
}

function confirmForgetting(row, { turns, events, facts, sample, unreached }) {
  const loss = `This erases ${counted(turns, "turn")} for good, with ${counted(events, "event")} and ${counted(facts, "fact")}.`;
  const rest = turns > sample.length && make("small", "", `And ${counted(turns - sample.length, "more turn")}.`);
  abandon(byId("detail-body"));
  fill(byId("detail-body"), ...sample.map(turn), rest);
  confirmThen(row, "Forget", [loss, ...unreached], "forget", { id: row.id });
}

function confirmThen(row, verb, warnings, route, body) {
  const keep = button("keep", "", () => {
    openRow(row);
    byId("detail-actions").querySelector("button").focus();
  }, "Keep it");
  // The second half of a double click is no consent.
  const confirm = button("confirm", "danger", ({ detail }) => detail < 2 && act(() => post(route, body), changed), verb);
  fill(byId("detail-actions"), make("div", "mend", make("p", "", warnings.join(" ")), make("div", "buttons", keep, confirm)));
  keep.focus();
}

// One action at a time. If another row was opened meanwhile, the dialog is left to it.
async function act(send, then) {
  const actions = byId("detail-actions").firstChild;
  if (actions.ariaBusy === "true") return;
  actions.ariaBusy = "true";
  complain(byId("detail"), "");
  try {
    const result = await send();
    if (actions.isConnected) then(result);
  } catch (error) {
    complain(byId("detail"), error.message);
  }
  actions.ariaBusy = "false";
}

function changed() {
  byId("detail").close();
  dispatchEvent(new Event("changed"));
}

byId("detail").onclose = () => {
  if (byId("detail").open) return;
  abandon(byId("detail-body"));
  complain(byId("detail"), "");
};
