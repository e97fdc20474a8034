// Starts Python, and hands each message to grader.student.browser.
import { loadPyodide } from "./python/pyodide.mjs";

const LIBRARIES = "/libraries";
const ZIPPED = "/zipped.zip";
const PAUSE = 500; // milliseconds between two reports that a call has begun

async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} is missing`);
  return response;
}

let last = { time: 0, seconds: 0 };
function onCall(seconds) {
  if (seconds === last.seconds && performance.now() - last.time < PAUSE) return;
  last = { time: performance.now(), seconds };
  postMessage({ seconds });
}

async function start() {
  const loading = loadPyodide({ env: { PYTHONHASHSEED: "0" } });
  const { archives } = await (await fetched("site.json")).json();
  const [course, zipped, ...libraries] = await Promise.all(
    ["course.zip", "python/libraries-zipped.zip", ...archives].map(async (path) => (await fetched(path)).arrayBuffer()),
  );
  const pyodide = await loading;
  pyodide.FS.writeFile(ZIPPED, new Uint8Array(zipped), { canOwn: true });
  for (const archive of libraries) pyodide.unpackArchive(archive, "zip", { extractDir: LIBRARIES });
  pyodide.unpackArchive(course, "zip", { extractDir: "/course" });
  pyodide.runPython(`import sys; sys.path += ["${LIBRARIES}", "${ZIPPED}"]`);
  const checker = pyodide.pyimport("grader.student.browser").Checker("/course", onCall);
  postMessage({ isReady: true });
  return checker;
}

function crashed(error) {
  postMessage({ crash: String(error.message ?? error).trim().split("\n").at(-1) });
  console.error(error);
}

const starting = start();
starting.catch(crashed);

onmessage = async ({ data: { exercise, source, blocks } }) => {
  try {
    const checker = await starting;
    if (!blocks && source === undefined) return checker.prepare(exercise).destroy();
    last.time = 0;
    const replies = blocks ? [JSON.stringify(checker.run(JSON.stringify(blocks)))] : checker.check(exercise, source);
    for (const feedback of replies) postMessage({ feedback });
    postMessage({ isOver: true });
  } catch (error) {
    crashed(error);
  }
};
