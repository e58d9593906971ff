// Runs with their causes, what needs a look, and the rows that were rejected.

import { go, shown } from "./address.js";
import { openDetail, openSource } from "./detail.js";
import { button, byId, make, table } from "./dom.js";
import { get, load } from "./service.js";
import { counted, moment, title } from "./words.js";

const AT_FIRST = 20;
const COUNTS = ["done", "empty", "failed", "pending", "kept", "rejected", "tokens"];
const CAUSES = ["name", "state", "cause"];
const causeLine = ({ source, kind, cause }) => [source, kind, cause];

function runLine({ finished_at, command, extractor, report }) {
  const causes = [
    ...(report.stopped ? [["the run", "stopped", report.stopped]] : []),
    ...report.reasons.map(causeLine),
    ...report.warnings.map((warning) => ["the run", "warning", warning]),
  ];
  const open = () => openDetail(`${command}, ${moment(finished_at)}`, table(CAUSES, causes));
  const link = causes.length ? button(finished_at, "quiet", open, counted(causes.length, "cause")) : "";
  return [moment(finished_at), command, link, extractor, ...COUNTS.map((name) => report[name])];
}

function rejectedLine({ row, detail, unsupported, session, extractor, turn_id }, n) {
  const why = [make("p", "", `Rejected: ${detail}`), make("p", "", `${extractor} quoted: “${row.quote}”`)];
  const open = () => (turn_id ? openSource(title(row), turn_id, ...why) : openDetail(title(row), ...why));
  return [button(`rejected ${n}`, "quiet", open, title(row)), detail, unsupported.join(", "), session];
}

// The address has how many lines of each list are shown, under the list's name.
const limitOf = (name) => parseInt(shown(name)) || AT_FIRST;

function section(name, heading, columns, lines) {
  const limit = limitOf(name);
  const more = lines.length > limit && button(name, "more", () => go({ [name]: 5 * limit }, "more"), "Show more");
  return [make("h2", "", heading), table(columns, lines.slice(0, limit)), more];
}

export function showRuns() {
  const limit = 1 + Math.max(...["runs", "troubles", "rejected"].map(limitOf));
  load(byId("runs-view"), Promise.all([get("activity", { limit }), get("status")]), ([{ runs, sessions, rejected }, status]) => {
    const { failed, pending } = status.sessions;
    const troubles = [...status.unread.map(causeLine), ...sessions.map(({ name, state, reason }) => [name, state, reason])];
    const totals = `${counted(failed, "failed session")}, ${pending.toLocaleString()} pending, ${counted(status.unread.length, "bad line")}`;
    return [
      ...section("runs", "Latest runs", ["finished", "command", "causes", "extractor", ...COUNTS], runs.map(runLine)),
      ...section("troubles", `Needing a look: ${totals}`, CAUSES, troubles),
      ...section("rejected", `Rejected rows: ${status.rejected.toLocaleString()}`, ["row", "why", "not in the source", "session"], rejected.map(rejectedLine)),
    ];
  });
}
