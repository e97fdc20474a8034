// A student's work, in this browser. What the browser refuses to store lasts until the tab closes.

// Several courses may share one host, each in a folder of its own.
let prefix = `statgrade 1 ${new URL(".", import.meta.url).pathname} `;
const unstored = new Map();

/** Several students of a server may share one browser. */
export function belongTo(owner) {
  prefix = `statgrade 1 ${owner} `;
}

export const isAllStored = () => unstored.size === 0;

export function read(kind, exercise) {
  const key = `${prefix}${kind} ${exercise}`;
  try {
    return unstored.get(key) ?? localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function write(kind, exercise, text) {
  const key = `${prefix}${kind} ${exercise}`;
  try {
    localStorage.setItem(key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
}

export const remove = (kind, exercise) => localStorage.removeItem(`${prefix}${kind} ${exercise}`);

/** Every exercise that has something of this kind, also one that a later release has dropped. */
export function all(kind) {
  const keys = new Set(unstored.keys());
  try {
    Object.keys(localStorage).forEach((key) => keys.add(key));
  } catch {
    // Then there is only what this tab holds.
  }
  const start = `${prefix}${kind} `;
  const names = [...keys].filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
  return new Map(names.map((name) => [name, read(kind, name)]));
}
