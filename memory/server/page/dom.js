// Stored text reaches the page only as text nodes, through `make` and `fill`.

export const byId = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// `key` tells `fill` that a button is the same one as before.
export function button(key, className, onclick, ...children) {
  const node = Object.assign(make("button", className, ...children), { type: "button", onclick });
  node.dataset.key = key;
  return node;
}

// The keyboard keeps its place when what it stood on is drawn again.
export function fill(target, ...children) {
  const key = target.contains(document.activeElement) && document.activeElement.dataset.key;
  target.replaceChildren(...children.filter(Boolean));
  if (key) target.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function table(columns, rows) {
  if (!rows.length) return make("div", "card", make("p", "", "None."));
  const cell = (tag, content) => make(tag, "", content instanceof Node ? content : (content ?? "").toLocaleString());
  const line = (tag, cells) => make("tr", "", ...cells.map((content) => cell(tag, content)));
  const card = make("div", "card", make("table", "", line("th", columns), ...rows.map((row) => line("td", row))));
  card.tabIndex = 0;
  return card;
}
