const table = document.getElementById("students");
const body = table.tBodies[0];
const rows = [...body.rows];
const headers = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const TEXT_COLUMNS = 2;
const search = document.getElementById("search");

// The order and the search are kept with the page's place in the history, for the way back.
const remember = (change) => history.replaceState({ ...history.state, ...change }, "");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function sort(column, sign) {
  const compare = column < TEXT_COLUMNS ? byText : (a, b) => a - b;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map((row) => [row.cells[column].textContent, row]);
  keyed.sort((a, b) => sign * compare(a[0], b[0]));
  body.replaceChildren(...keyed.map((pair) => pair[1]));
  remember({ column, sign });
}

function filter() {
  const wanted = folded(search.value.trim());
  for (const row of rows) {
    row.hidden = !folded(`${row.cells[0].textContent} ${row.cells[1].textContent}`).includes(wanted);
  }
  remember({ search: search.value });
}

headers.forEach((header, column) =>
  header.addEventListener("click", () =>
    sort(column, header.getAttribute("aria-sort") === "ascending" ? -1 : 1),
  ),
);
search.addEventListener("input", filter);

const kept = history.state ?? {};
if (kept.column < headers.length) sort(kept.column, kept.sign);
if (kept.search) {
  search.value = kept.search;
  filter();
}
