// Shows the view that the address names, and keeps it up with the space.

import { go, shown } from "./address.js";
import { expireAnswer } from "./answer.js";
import { byId } from "./dom.js";
import { showFacts } from "./facts.js";
import { showRecap } from "./recap.js";
import { showRuns } from "./runs.js";
import { abandon, complain, get, request, withdrawComplaints } from "./service.js";
import { showTimeline } from "./timeline.js";

const VIEWS = { timeline: showTimeline, facts: showFacts, recap: showRecap, runs: showRuns };
const LOOK_EVERY = 2000;
const TYPING_PAUSE = 250;
const STEPS = { ArrowDown: [".row", 1], ArrowUp: [".row", -1], ArrowRight: [".period", 1], ArrowLeft: [".period", -1] };
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const view = () => (Object.hasOwn(VIEWS, shown("view")) ? shown("view") : "timeline");

// The generation that is drawn; null until the space has answered.
let drawn = null;
let looks = 0;
let last = { space: shown("space"), question: null };

function offer(select, names, chosen, ...first) {
  const options = [...new Set([...names, chosen])].filter(Boolean);
  const wanted = [...first, ...options.map((name) => new Option(name, name))];
  const values = (list) => JSON.stringify([...list].map(({ value }) => value));
  // Replacing the options would close the list under the user's hand.
  if (values(wanted) !== values(select.options)) select.replaceChildren(...wanted);
  select.value = chosen;
  select.hidden = !options.length;
}

async function findSpace() {
  const spaces = await request("spaces");
  const chosen = shown("space") || (spaces.includes("default") ? "default" : spaces[0]);
  if (!chosen) throw new Error("There is no space yet. `yester consolidate PATH` makes one.");
  offer(byId("space"), spaces, chosen);
}

// One user's rows never stand under another's name, nor outlast their space.
function wipe() {
  byId("detail").close();
  all("main section, #pager, #runs-view").forEach(abandon);
  byId("answer").hidden = true;
  expireAnswer();
  drawn = null;
}

// Draws the view anew if the space was written to, or could not be reached last time.
async function look() {
  const mine = ++looks;
  try {
    if (drawn === null) await findSpace();
    const { generation } = await get("generation");
    if (mine !== looks || generation === drawn) return;
    const projects = await get("projects");
    if (mine !== looks) return;
    offer(byId("project"), projects.map(({ name }) => name), shown("project"), new Option("All projects", ""));
    if (drawn === null) withdrawComplaints();
    drawn = generation;
    VIEWS[view()]();
  } catch (error) {
    if (mine !== looks) return;
    if (error.cause === 404) wipe();
    drawn = null;
    expireAnswer();
    complain(look, error.message);
  }
}

async function keepLooking() {
  if (!document.hidden) await look();
  setTimeout(keepLooking, LOOK_EVERY);
}

function followAddress() {
  for (const each of all("nav button")) {
    each.ariaPressed = each.value === view();
    byId(`${each.value}-view`).hidden = each.value !== view();
  }
  for (const input of all("main input")) {
    const isHalfTyped = input === document.activeElement && input.type === "date" && !input.validity.valid;
    const isUnsent = input.name === "question" && last.question === shown("question");
    if (input.value !== shown(input.name) && !isHalfTyped && !isUnsent) input.value = shown(input.name);
  }
  byId("project").value = shown("project");
  if (last.space !== shown("space")) wipe();
  last = { space: shown("space"), question: shown("question") };
}

function navigate() {
  followAddress();
  byId("detail").close();
  if (drawn === null) return look();
  withdrawComplaints();
  VIEWS[view()]();
}

function useToken(token) {
  sessionStorage.token = token;
  wipe();
  look();
}

function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  useToken(token);
}

function listenToFilters(form) {
  let timer;
  const apply = ({ name }) => {
    // A year that is half typed is out of the field's range, and waits.
    const fields = all("input", form).filter(({ validity }) => validity.valid);
    if (fields.some((field) => field.value !== shown(field.name))) go(Object.fromEntries(fields.map((field) => [field.name, field.value])), name);
  };
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE, target);
  };
}

function step(event) {
  const [kind, by] = STEPS[event.key] ?? [];
  if (!kind || event.altKey || !event.target.matches(kind)) return;
  const row = all(kind, event.target.closest("section"));
  const next = row[row.indexOf(event.target) + by];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function listen() {
  byId("ask").onsubmit = (event) => {
    event.preventDefault();
    expireAnswer();
    go({ question: event.target.question.value, offset: shown("offset") });
  };
  byId("sign-in").onsubmit = (event) => {
    event.preventDefault();
    useToken(event.target.token.value.trim());
    event.target.reset();
  };
  all(".filters").forEach(listenToFilters);
  for (const each of all("nav button")) each.onclick = () => go({ view: each.value === "timeline" ? "" : each.value });
  byId("space").onchange = ({ target }) => go({ space: target.value, project: "", question: "" });
  byId("project").onchange = ({ target }) => go({ project: target.value });
  byId("theme").onclick = () => {
    const dark = localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    document.documentElement.style.colorScheme = localStorage.theme = dark ? "light" : "dark";
  };
  // Whatever fails here, the next look says.
  addEventListener("focus", () => request("spaces").then((names) => offer(byId("space"), names, byId("space").value), () => {}));
  addEventListener("keydown", step);
  addEventListener("popstate", navigate);
  addEventListener("hashchange", takeTokenFromLink);
  addEventListener("changed", () => {
    expireAnswer();
    VIEWS[view()]();
  });
}

document.documentElement.style.colorScheme = localStorage.theme ?? "";
listen();
followAddress();
takeTokenFromLink();
keepLooking();
