// node compile.mjs PYODIDE OUT ZIP...
// Merges the zips into OUT, with Pyodide's own bytecode in place of their Python source.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, out, ...archives] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ indexURL: `${folder}/` });
pyodide.FS.mkdir("/given");
archives.forEach((path, index) => pyodide.FS.writeFile(`/given/${index}.zip`, readFileSync(path)));
pyodide.runPython(`
import importlib.util, marshal, pathlib, re, zipfile

UNUSED = re.compile(r"/(tests|benchmarks|f2py|include)/|\\.pyi$|-linux-gnu\\.so$|/$")
HEADER = importlib.util.MAGIC_NUMBER + bytes(12)

with zipfile.ZipFile("/merged.zip", "w") as merged:
    for path in sorted(pathlib.Path("/given").iterdir()):
        archive = zipfile.ZipFile(path)
        for name in (name for name in archive.namelist() if not UNUSED.search(name)):
            content = archive.read(name)
            if name.endswith(".py"):
                code = compile(content, name, "exec", dont_inherit=True)
                name, content = name + "c", HEADER + marshal.dumps(code)
            merged.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
`);
writeFileSync(out, pyodide.FS.readFile("/merged.zip"));
