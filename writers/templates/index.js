addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector(".filters");
  if (!form) return;
  const body = document.querySelector("tbody");
  const status = document.querySelector("[role=status]");
  const everything = status.textContent;
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent.trim());
    const [, court, date, outcome] = cells;
    return { element, cells, court: court.toUpperCase(), outcome, year: date.slice(0, 4), text: plain(cells.join(" ")) };
  });
  const menus = [...form.querySelectorAll("select")];
  for (const menu of menus) {
    const values = new Set(rows.map((row) => row[menu.name]));
    for (const value of [...values].filter(Boolean).sort()) menu.add(new Option(value));
  }

  function filter() {
    const words = plain(form.querySelector("input").value).split(/\s+/);
    const chosen = menus.filter((menu) => menu.value).map((menu) => [menu.name, menu.selectedOptions[0].textContent]);
    let shown = 0;
    for (const row of rows) {
      const fits = words.every((word) => row.text.includes(word)) && chosen.every(([name, value]) => row[name] === value);
      if (row.element.hidden === fits) row.element.hidden = !fits;
      shown += fits;
    }
    status.textContent = shown < rows.length ? `${shown} of ${everything}` : everything;
  }

  function sort(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { compare } = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
    const of = (row) => row.cells[heading.cellIndex];
    rows.sort((a, b) => !of(a) - !of(b) || sign * compare(of(a), of(b))); // blanks go last either way
    body.textContent = "";
    for (const row of rows) body.append(row.element);
  }

  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sort(heading));
  addEventListener("pageshow", filter);
});
