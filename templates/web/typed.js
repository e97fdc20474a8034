// The typed answers in a student's Python file. The file is all that is stored and checked.
// Without an `r` before the quotes, a backslash is Python's own, so such a string is left to Python.
const QUOTED = String.raw`(?:r|(?!(?:"""(?:(?!""")[^])*|'''(?:(?!''')[^])*)\\))(?:"""((?:(?!""")[^])*)"""|'''((?:(?!''')[^])*)''')`;

/** Where the answer stands, and its lines. Null if it is written in Python instead. */
function find(source, name) {
  const variable = new RegExp(`^(${name} *= *)(?:${QUOTED}|\\.\\.\\.)(?=[ \\t]*(?:#.*)?$)`, "m");
  const opening = `^(def ${name}\\([^]*?\\).*:\\n(?: +"""(?:(?!""")[^])*"""\\n)? +)`;
  const definition = source.match(new RegExp(`^def ${name}\\([^]*?(?=^(?:def|class) |(?![^]))`, "m"));
  const body = definition?.[0].match(new RegExp(`${opening}(?:return ${QUOTED}|raise NotImplementedError)\\s*$(?![^])`, "m"));
  const found = definition ? body : source.match(variable);
  if (!found) return null;
  const start = (definition?.index ?? found.index) + found[1].length;
  const end = start + found[0].trimEnd().length - found[1].length;
  const lines = (found[2] ?? found[3] ?? "").split("\n").map((line) => line.trim());
  return { start, end, isFunction: Boolean(definition), lines: lines.filter(Boolean) };
}

export const linesOf = (source, name) => find(source, name)?.lines ?? null;

export function withLines(source, name, lines) {
  const { start, end, isFunction } = find(source, name);
  const margin = isFunction ? "    " : "";
  const written = lines.filter(Boolean).map((line) => `${margin}${line.replaceAll('"', "''").replaceAll("\n", " ")}\n`);
  const text = `r"""\n${written.join("")}${margin}"""`;
  const answer = !isFunction ? text : written.length ? `return ${text}` : "raise NotImplementedError";
  return source.slice(0, start) + answer + source.slice(end);
}
