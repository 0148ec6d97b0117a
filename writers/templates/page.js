// The filter itself is CSS. This says what it leaves, and lifts it when a link leads to something in the text.
const ticked = (article) => [...article.querySelectorAll(".legend input:checked")];
const lifted = new WeakMap();
document.documentElement.classList.add("scripted");

function describe(article) {
  const status = article.querySelector("[role=status]");
  if (!status) return;
  status.dataset.all ??= status.textContent;
  const names = ticked(article).map((box) => box.parentNode.querySelector("b").textContent).join(", ");
  const shown = (selector) => [...article.querySelectorAll(selector)].map((sentence) => Boolean(sentence.offsetParent));
  const count = names && shown(".sentence").filter(Boolean).length;
  status.textContent = names ? `Only ${names}: ${count} of ${status.dataset.total} sentences.` : status.dataset.all;
  const hidden = Object.entries(names ? { holding: ".held .sentence", order: ".ordered" } : {})
    .map(([name, selector]) => [name, shown(selector).filter((isShown) => !isShown).length])
    .filter(([, lines]) => lines)
    .map(([name, lines]) => `${lines} of the ${name}`);
  article.querySelector(".hides").textContent = hidden.length ? `It hides ${hidden.join(" and ")}.` : "";
}

function tick(article, boxes) {
  for (const box of article.querySelectorAll(".legend input")) box.checked = boxes.includes(box);
  article.querySelector(".again").hidden = true;
  describe(article);
}

function show(target) {
  document.querySelector(".found")?.classList.remove("found");
  target.classList.add("found");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

addEventListener("click", (event) => {
  const article = event.target.closest("article");
  const link = event.target.closest("a[href^='#']");
  if (event.target.closest(".again")) {
    const { boxes, from } = lifted.get(article);
    tick(article, boxes);
    from.scrollIntoView({ block: "center" });
  } else if (event.target.closest("[type=reset]")) {
    tick(article, []);
  } else if (link) {
    const target = document.getElementById(link.getAttribute("href").slice(1));
    if (!target) return;
    if (article && (link.matches(".context") || !target.offsetParent)) {
      const boxes = ticked(article);
      tick(article, []);
      lifted.set(article, { boxes, from: link });
      article.querySelector(".again").hidden = !boxes.length;
    }
    // In a frame, following the link would leave the page. Elsewhere it gives the reader a way back.
    if (location.protocol === "about:") event.preventDefault();
    setTimeout(show, 0, target);
  }
});
addEventListener("change", (event) => {
  const article = event.target.closest("article");
  tick(article, ticked(article));
  const text = article.querySelector(".text");
  if (text.getBoundingClientRect().top < 0) text.scrollIntoView();
});
addEventListener("pageshow", () => document.querySelectorAll("article").forEach(describe));
