// Sorting and filtering a page's one long table. The choices are kept in the history, for the way back.

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const remember = (change) => history.replaceState({ ...history.state, ...change }, "");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const numberIn = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));

export function enliven() {
  const table = document.querySelector("table.sortable");
  if (!table) return;
  const [search, only, found] = ["search", "only", "found"].map((id) => document.getElementById(id));
  const rows = [...table.tBodies[0].rows];
  const headers = [...table.tHead.rows[0].cells];

  function sort(column, sign) {
    const compare = "numbers" in headers[column].dataset ? (a, b) => numberIn(a) - numberIn(b) : byText;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = rows.map((row) => [row.cells[column].textContent, row]);
    keyed.sort((a, b) => sign * compare(a[0], b[0]));
    table.tBodies[0].replaceChildren(...keyed.map((pair) => pair[1]));
    remember({ column, sign });
  }

  function filter() {
    const wanted = folded(search.value.trim());
    for (const row of rows) {
      const words = [...row.cells].filter((_, column) => !("numbers" in headers[column].dataset));
      const hasTag = !only.value || row.dataset.tags.split(" ").includes(only.value);
      row.hidden = !(hasTag && folded(words.map((cell) => cell.textContent).join(" ")).includes(wanted));
    }
    found.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
    remember({ search: search.value, only: only.value });
  }

  headers.forEach((header, column) =>
    header.addEventListener("click", () => sort(column, header.getAttribute("aria-sort") === "ascending" ? -1 : 1)),
  );
  for (const field of [search, only]) field.addEventListener("input", filter);
  for (const button of document.querySelectorAll("[data-shows]")) {
    button.addEventListener("click", () => {
      only.value = button.dataset.shows;
      filter();
      only.focus();
    });
  }

  const kept = history.state ?? {};
  if (kept.column < headers.length) sort(kept.column, kept.sign);
  search.value = kept.search ?? "";
  only.value = kept.only ?? "";
  if (only.selectedIndex < 0) only.value = "";
  filter();
}
