// The citation's copy button. Browsers have no clipboard on plain HTTP, so there it selects the text.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("#copy-citation");
  if (!button) return;
  const citation = document.querySelector("#citation");
  const status = document.querySelector("#citation-status");
  try {
    await navigator.clipboard.writeText(citation.textContent);
    status.textContent = button.dataset.copied;
  } catch {
    getSelection().selectAllChildren(citation);
    status.textContent = button.dataset.selected;
  }
});
