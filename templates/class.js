const table = document.getElementById("students");
const body = table.tBodies[0];
const rows = [...body.rows];
const headers = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const TEXT_COLUMNS = 2;

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const compare = column < TEXT_COLUMNS ? byText : (a, b) => a - b;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = rows.map((row) => [row.cells[column].textContent, row]);
    keyed.sort((a, b) => sign * compare(a[0], b[0]));
    body.replaceChildren(...keyed.map((pair) => pair[1]));
  }),
);

document.getElementById("search").addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of rows) {
    const text = `${row.cells[0].textContent} ${row.cells[1].textContent}`;
    row.hidden = !text.toLowerCase().includes(wanted);
  }
});
