const NOT_CERTAIN = "Not certain";
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(${MONTHS.join("|")})[a-z]*`;
const day = (year, month, date) => year + [MONTHS.indexOf(month) + 1 || month, date].map((part) => `${part}`.padStart(2, 0)).join("");

// A row and a search are put in one form, so that a date, a case number or "v." is found however it is written.
const words = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
  .replace(/\b(\d{4})-(\d\d)-(\d\d)\b/g, "$1$2$3")
  .replace(/\b(\d\d?)[./-](\d\d?)[./-](\d{4})\b/g, (_, date, month, year) => day(year, month, date))
  .replace(RegExp(`\\b(\\d\\d?)(?:st|nd|rd|th)?[ -]${MONTH},?[ -](\\d{4})\\b`, "g"), (_, date, month, year) => day(year, month, date))
  .replace(RegExp(`\\b${MONTH} (\\d\\d?)(?:st|nd|rd|th)?,? (\\d{4})\\b`, "g"), (_, month, date, year) => day(year, month, date))
  .replace(/(\d)\s*(?:\/|-|of)\s*(\d{4})\b/g, "$1/$2")
  .replace(/\bv(?:\/?s|ersus)?\b/g, " v ")
  .replace(/\bnos?\b\.?(?=\s*\d)/g, " ")
  .replace(/(?<=\b\p{L})\.(?=\p{L}\b)/gu, "")
  .match(/[\p{L}\p{N}]+(?:\/\d{4})?/gu) ?? [];

addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector(".filters");
  if (!form) return;
  const body = document.querySelector("tbody");
  const headings = [...document.querySelectorAll("th")];
  const status = document.querySelector("[role=status]");
  const everything = status.textContent;
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent.trim());
    const [, court, date, outcome] = cells;
    const text = ` ${words(cells.join(" | ")).join(" ")}`;
    return { element, cells, court, outcome: outcome || NOT_CERTAIN, year: date.slice(0, 4), text };
  });
  const { compare } = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
  const menus = [...form.querySelectorAll("select")];
  for (const menu of menus) {
    const values = [...new Set(rows.map((row) => row[menu.name]))].filter(Boolean).sort(compare);
    for (const value of values.filter((one, index) => !index || compare(one, values[index - 1]))) menu.add(new Option(value));
  }
  let order = null;
  const remember = () => history.replaceState({ fields: Object.fromEntries(new FormData(form)), order }, "");

  function filter() {
    const search = form.elements.search.value.trim();
    const wanted = words(search);
    const chosen = menus.filter((menu) => menu.value);
    const lacking = new Set();
    let shown = 0;
    let untested = 0;
    for (const row of rows) {
      const isFound = wanted.every((word) => row.text.includes(` ${word}`));
      const failed = chosen.filter((menu) => compare(row[menu.name], menu.value));
      const fits = isFound && !failed.length;
      if (row.element.hidden === fits) row.element.hidden = !fits;
      shown += fits;
      if (isFound && !fits && failed.every((menu) => ["", NOT_CERTAIN].includes(row[menu.name]))) {
        untested += 1;
        for (const menu of failed) lacking.add(menu.name);
      }
    }
    const asked = [...(search ? [`“${search}”`] : []), ...chosen.map((menu) => `${menu.name}: ${menu.value}`)];
    const doubt = untested ? ` ${untested} more could not be tested, having no certain ${[...lacking].join(" or ")}.` : "";
    status.textContent = shown < rows.length ? `${shown} of ${everything}` : everything;
    document.querySelector(".asked").textContent = asked.length ? `Only ${asked.join("; ")}.${doubt}` : "";
  }

  function sort({ column, sign }) {
    order = { column, sign };
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const of = (row) => row.cells[column];
    rows.sort((a, b) => !of(a) - !of(b) || sign * compare(of(a), of(b))); // blanks go last either way
    body.textContent = "";
    for (const row of rows) body.append(row.element);
  }

  for (const [name, value] of Object.entries(history.state?.fields ?? {})) form.elements[name].value = value;
  if (history.state?.order) sort(history.state.order);
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => sort({ column, sign: order?.column === column ? -order.sign : 1 })));
  for (const event of ["click", "change"]) addEventListener(event, remember);
  addEventListener("pageshow", filter);
});
