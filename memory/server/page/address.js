// The address holds all that is shown, so that reloading, Back and links work.

export const shown = (name) => new URLSearchParams(location.search).get(name) ?? "";

export const given = (...names) => Object.fromEntries(names.map((name) => [name, shown(name).trim()]).filter(([, value]) => value));

// Steps of one `kind` in a row, such as typing in one field, are one step of the history.
export function go(changes, kind = null) {
  const url = new URL(location);
  for (const [name, value] of Object.entries({ offset: "", ...changes })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  const isSame = url.href === location.href || (kind && history.state === kind);
  history[isSame ? "replaceState" : "pushState"](kind, "", url);
  dispatchEvent(new Event("popstate"));
}
