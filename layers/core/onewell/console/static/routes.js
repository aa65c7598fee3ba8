// The addresses of pages. They are all in the fragment, so the server has only one page to serve.

export function href(page, id = "", query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${page}${id && `/${encodeURIComponent(id)}`}${given && `?${given}`}`;
}

export function current() {
  const [, page = "wells", id = "", query] = /^#\/(\w+)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { page, id: decodeURIComponent(id), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Changes the address to match what the page already shows. */
export const note = (...address) => history.replaceState(null, "", href(...address));

export const refresh = () => dispatchEvent(new Event("hashchange"));
