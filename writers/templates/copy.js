// A button with `data-copy` copies a passage with its citation.
addEventListener("DOMContentLoaded", () => document.querySelectorAll("[data-copy]").forEach((button) => (button.hidden = false)));
addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  button.setAttribute("aria-live", "polite");
  button.textContent = await navigator.clipboard.writeText(button.dataset.copy).then(() => "Copied", () => "Not copied");
  setTimeout(() => (button.textContent = "Copy"), 2000);
});
