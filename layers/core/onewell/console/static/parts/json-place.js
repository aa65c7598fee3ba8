// Finds where in a JSON text an error message points.

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+/g;

/** The offset of every value by its path, written as the API writes it: `rules[0].name`. */
function offsets(text) {
  const found = new Map();
  const open = [];
  let [path, previous] = ["", ""];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const parent = open.at(-1);
    if ("}]".includes(token)) open.pop();
    else if (token !== ":" && token !== ",") {
      if (parent?.isArray) path = `${parent.path}[${parent.count++}]`;
      else if (parent && previous !== ":") path = [parent.path, JSON.parse(token)].filter(Boolean).join(".");
      if (!found.has(path)) found.set(path, index);
      if ("{[".includes(token)) open.push({ path, isArray: token === "[", count: 0 });
    }
    previous = token;
  }
  return found;
}

const lineAt = (text, offset) => text.slice(0, offset).split("\n").length;

/** The line of the deepest value that a message such as "rules[0].name: is required" names. The text must be JSON. */
export function lineOfPath(text, message) {
  const named = [...offsets(text)].filter(
    ([path]) => path && message.startsWith(path) && /[.[:]/.test(message[path.length]),
  );
  return named.length ? lineAt(text, named.at(-1)[1]) : undefined;
}

/** Where the browser names no line, it is the last of the fewest lines that fail in the same way. */
export function lineOfSyntaxError(text, message) {
  const line = /line (\d+)/.exec(message)?.[1];
  if (line) return Number(line);
  const lines = text.split("\n");
  const fails = (count) => {
    try {
      JSON.parse(lines.slice(0, count).join("\n"));
    } catch (error) {
      return error.message.slice(0, 20) === message.slice(0, 20);
    }
  };
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fails(middle)) high = middle;
    else low = middle + 1;
  }
  return /end of|EOF/i.test(message) ? lines.length : low;
}
