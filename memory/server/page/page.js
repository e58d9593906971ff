// Stored text reaches the page only as text nodes, through `make`.

const DAY = 86_400_000;
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const pending = new Map();
let offset = 0;

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

async function request(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) });
  if (response.status === 401) throw new Error("Open the link that `yester serve` printed: it holds the token.");
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

// Only the latest request to a route is shown, and a failure is never shown as an empty list.
async function load(route, { query = {}, body }, show, target) {
  const path = `/v1/spaces/${encodeURIComponent(byId("space").value)}/${route}?${new URLSearchParams(query)}`;
  const reply = request(path, body);
  pending.set(route, reply);
  try {
    const result = await reply;
    if (pending.get(route) !== reply) return;
    complain("");
    show(result);
  } catch (error) {
    if (pending.get(route) !== reply) return;
    target?.replaceChildren();
    complain(error.message);
  }
}

function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

const dayOf = (iso) => Date.parse(iso.slice(0, 10));
const spelt = (time, parts) => new Date(time).toLocaleDateString(undefined, { timeZone: "UTC", ...parts });
const fullDate = (iso) => spelt(dayOf(iso), { day: "numeric", month: "short", year: "numeric" });

function spanText({ first, last }) {
  if (!first) return last ? `by ${fullDate(last)}` : "undated";
  if (!last) return `from ${fullDate(first)}`;
  return first === last ? fullDate(first) : `${fullDate(first)} – ${fullDate(last)}`;
}

function axisFor(events, width) {
  const days = events.flatMap((e) => [e.span.first, e.span.last, e.said_at]).filter(Boolean).map(dayOf);
  const [earliest, latest] = [Math.min(...days), Math.max(...days) + DAY];
  const margin = Math.max(DAY, (latest - earliest) * 0.03);
  const [start, end] = [earliest - margin, latest + margin];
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

function placed(node, left, right) {
  node.style.left = `${left}%`;
  if (right !== undefined) node.style.width = `${right - left}%`;
  return node;
}

function track(event, { share, ticks }) {
  const { first, last } = event.span;
  const marks = ticks.map(([time]) => placed(make("i", "tick"), share(time)));
  if (!first && !last) return make("span", "track", ...marks);
  const right = last ? share(dayOf(last) + DAY) : Math.min(100, share(dayOf(first)) + 12);
  const left = first ? share(dayOf(first)) : Math.max(0, right - 12);
  const shape = !first ? "open-start" : !last ? "open-end" : first === last ? "" : "vague";
  const bar = placed(make("i", `bar ${event.status} ${shape}`), left, right);
  if (!event.said_at) return make("span", "track", ...marks, bar);
  const said = share(dayOf(event.said_at) + DAY / 2);
  const link = placed(make("i", "link"), ...(said > right ? [right, said] : [Math.min(said, left), left]));
  return make("span", "track", ...marks, link, bar, placed(make("i", "said"), said));
}

function title(row) {
  const subject = row.subject === "user" ? "" : `${row.subject} `;
  const text = subject + (row.predicate ?? `${row.attribute}: ${row.value}`);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function chart(rows) {
  const axis = axisFor(rows, Math.min(innerWidth, 1150) * (innerWidth > 640 ? 0.55 : 0.85));
  const labels = axis.ticks.map(([time, text]) => placed(make("span", "", text), axis.share(time)));
  const lines = rows.map((row) => {
    const notes = [spanText(row.span), row.status !== "happened" && row.status, row.time_phrase && `“${row.time_phrase}”`];
    const words = make("span", "words", title(row), make("small", "", notes.filter(Boolean).join(" · ")));
    const line = make("button", "event", words, track(row, axis));
    line.onclick = () => openSource(row);
    return line;
  });
  return [make("div", "axis", make("span", "track", ...labels)), ...lines];
}

function showAnswer(answer) {
  const { value, unit, status } = answer;
  const said = Array.isArray(value) ? value.join(", then ") : value && typeof value === "object" ? spanText(value) : value;
  const headline = status === "answered" ? [said, unit !== "count" && unit].filter((part) => part || part === 0).join(" ") : status;
  const rows = [...answer.events, ...answer.facts];
  byId("answer").replaceChildren(
    make("p", "value", headline.charAt(0).toUpperCase() + headline.slice(1)),
    make("p", "", answer.text + (status === "unknown" && rows.length ? " The nearest evidence:" : "")),
    ...(rows.length ? chart(rows.slice(0, PAGE_SIZE)) : []),
    ...(answer.sql ? [make("details", "", make("summary", "", "SQL"), make("code", "", answer.sql))] : []),
  );
  byId("answer").hidden = false;
}

function loadEvents(from = 0) {
  const filters = [...new FormData(byId("filters"))].filter(([, value]) => value.trim());
  const query = [...filters, ["limit", PAGE_SIZE], ["offset", from], ["newest_first", true]];
  const show = (page) => {
    const none = filters.length ? "No event matches these filters." : "No events yet. `yester consolidate PATH` adds them.";
    byId("events").replaceChildren(...(page.events.length ? chart(page.events) : [make("p", "", none)]));
    offset = from;
    byId("newer").disabled = !offset;
    byId("older").disabled = page.next_offset === null;
  };
  return load("timeline", { query }, show, byId("events"));
}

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

const moment = (iso) => (iso ? `${fullDate(iso)}, ${iso.slice(11, 16)}` : "undated");

function openSource(row) {
  load("source", { query: { id: row.id } }, ({ passages }) => {
    const turn = (each) => make("p", `turn ${each.role}`, make("small", "", `${each.speaker} · ${moment(each.said_at)}`), ...highlighted(each));
    byId("source-title").textContent = title(row);
    byId("passages").replaceChildren(...passages.map(turn));
    byId("source").showModal();
    byId("passages").querySelector("mark")?.scrollIntoView({ block: "center" });
  });
}

function table(heading, columns, rows) {
  const line = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", String(cell ?? ""))));
  const content = rows.length ? make("table", "", line("th", columns), ...rows.map((row) => line("td", row))) : make("p", "", "None.");
  const card = make("div", "card", content);
  card.tabIndex = 0;
  return [make("h2", "", heading), card];
}

function showActivity({ runs, sessions, rejected }) {
  const counts = ["done", "empty", "failed", "pending", "kept", "rejected", "tokens"];
  const causes = runs[0]?.report.reasons.filter((each) => !each.source.startsWith("session ")) ?? [];
  byId("runs-view").replaceChildren(
    ...table("Latest runs", ["finished", "command", "extractor", ...counts],
      runs.map((run) => [moment(run.finished_at), run.command, run.extractor, ...counts.map((name) => run.report[name])])),
    ...table("Sessions and files that need a look", ["name", "state", "cause"],
      [...sessions.map((each) => [each.name, each.state, each.reason]), ...causes.map((each) => [each.source, each.kind, each.cause])]),
    ...table("Latest rejected rows", ["row", "why", "not in the source", "session"],
      rejected.map((each) => [title(each.row), each.detail, each.unsupported.join(", "), each.session])),
  );
}

function showView(name) {
  for (const view of ["timeline", "runs"]) {
    byId(`${view}-view`).hidden = view !== name;
    byId(`show-${view}`).ariaPressed = view === name;
  }
  return name === "runs" ? load("activity", {}, showActivity, byId("runs-view")) : loadEvents();
}

function listen() {
  byId("ask").onsubmit = (event) => {
    event.preventDefault();
    load("ask", { body: { question: event.target.question.value } }, showAnswer, byId("answer"));
  };
  let timer;
  byId("filters").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(loadEvents, 150);
  };
  const turnPage = (step) => loadEvents(offset + step).then(() => byId("events").querySelector(".event")?.focus());
  byId("older").onclick = () => turnPage(PAGE_SIZE);
  byId("newer").onclick = () => turnPage(-PAGE_SIZE);
  byId("show-timeline").onclick = () => showView("timeline");
  byId("show-runs").onclick = () => showView("runs");
  byId("space").onchange = () => {
    pending.clear();
    byId("answer").hidden = true;
    showView(byId("runs-view").hidden ? "timeline" : "runs");
  };
  byId("theme").onclick = () => {
    const dark = localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    document.documentElement.style.colorScheme = localStorage.theme = dark ? "light" : "dark";
  };
  addEventListener("keydown", ({ key, target }) => {
    const next = { ArrowDown: target.nextElementSibling, ArrowUp: target.previousElementSibling }[key];
    if (target.matches(".event") && next?.matches(".event")) next.focus();
  });
  addEventListener("hashchange", start);
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.token = token;
    history.replaceState(null, "", "/");
  }
  try {
    const spaces = await request("/v1/spaces");
    if (!spaces.length) throw new Error("There is no space yet. `yester consolidate PATH` makes one.");
    byId("space").replaceChildren(...spaces.map((name) => new Option(name, name, false, name === "default")));
    await loadEvents();
  } catch (error) {
    complain(error.message);
  }
}

document.documentElement.style.colorScheme = localStorage.theme ?? "";
listen();
start();
