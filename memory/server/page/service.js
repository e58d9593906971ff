// Requests to the server, and what is said when they fail.

import { byId, fill, make } from "./dom.js";

const UNREACHED = "The server does not answer. Start `yester serve` again, and this page will carry on.";
const UNKNOWN = "Open the link that `yester serve` printed: it holds the token. Or enter a token here.";
const pending = new Map();
const problems = new Map();

export async function request(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(`v1/${path}`, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) }).catch(() => null);
  // A proxy answers for a stopped server with a page of its own.
  const result = await response?.json().catch(() => undefined);
  if (result === undefined) throw new Error(UNREACHED);
  byId("sign-in").hidden = response.status !== 401;
  if (!response.ok) throw new Error(response.status === 401 ? UNKNOWN : result.error, { cause: response.status });
  return result;
}

const inSpace = (route) => `spaces/${encodeURIComponent(byId("space").value)}/${route}`;
export const get = (route, query = {}) => request(`${inSpace(route)}?${new URLSearchParams(query)}`);
export const post = (route, body) => request(inSpace(route), body);

// Only the latest reply for a target is shown, and a failure is never shown as an empty list.
// `others` are drawn from the same reply.
export async function load(target, reply, show, others = []) {
  pending.set(target, reply);
  target.ariaBusy = "true";
  try {
    const result = await reply;
    if (pending.get(target) !== reply) return;
    complain(target, "");
    fill(target, ...show(result));
  } catch (error) {
    if (pending.get(target) !== reply) return;
    for (const other of others) fill(other);
    fill(target, make("p", "", "This could not be loaded."));
    complain(target, error.message);
  }
  target.ariaBusy = "false";
}

export function abandon(target) {
  pending.delete(target);
  complain(target, "");
  target.replaceChildren();
  target.ariaBusy = "false";
}

// Each source of trouble takes back only its own complaint. An open dialog hides the page's.
export function complain(source, message) {
  if (message) problems.set(source, message);
  else problems.delete(source);
  const text = [...new Set(problems.values())].join(" ");
  const place = byId("detail").open ? "detail-problem" : "problem";
  for (const id of ["problem", "detail-problem"]) {
    const words = id === place ? text : "";
    if (byId(id).textContent !== words) byId(id).textContent = words;
    byId(id).hidden = !words;
  }
}

export function withdrawComplaints() {
  problems.clear();
  complain(null, "");
}
