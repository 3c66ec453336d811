// The results page's controls. Each sends the one form, whose action is the search on screen.

import { go, isWaiting, visit } from "./navigation.js";
import { tokensOf } from "./uploads.js";

const isSearch = (form) => form?.id === "query" && "inPlace" in form.dataset;
const tiles = () => document.querySelectorAll("#results > .tile");
let lastSubmitter = null;

/** Put the focus on what stands in the old control's place, or else at the start of its panel. */
function focusLike(old) {
  const panel = document.querySelector(old?.closest("#filters") ? "#filters" : "main");
  // A filter's button changes its name once it is chosen.
  const isTwin = ({ name, value }) => (/^(add|remove)$/.test(old?.name) ? value === old.value : name === old?.name);
  const twins = [...panel.querySelectorAll("button, select, input:not([type=hidden])")].filter(isTwin);
  const start = panel.matches("main") ? panel : panel.querySelector("summary");
  (twins.find(({ value }) => value === old.value) ?? twins[0] ?? start).focus({ preventScroll: true });
}

/** A field is checked only by the button beside it, so that a mistyped year blocks nothing else. */
function hasValidFields(button) {
  const fields = button?.closest("#filters .row")?.querySelectorAll("input") ?? [];
  return [...fields].every((field) => field.reportValidity());
}

/** After a failure, the choices go back to those of the results on screen. What was typed stays. */
function resetChoices(form) {
  for (const option of form.querySelectorAll("option")) option.selected = option.defaultSelected;
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
}

// Also for the downloads, which the browser sends itself.
document.addEventListener("formdata", ({ target: form, formData }) => {
  if (!isSearch(form) || formData.has("carried")) return;
  for (const token of tokensOf(form.getAttribute("action")) ?? []) formData.append("carried", token);
}, true);

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!isSearch(form) || submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  if (!hasValidFields(submitter)) return;
  if (isWaiting() && submitter && submitter === lastSubmitter && submitter.name !== "apply") return; // A double click.
  lastSubmitter = submitter;

  const focused = document.activeElement.form === form ? document.activeElement : submitter;
  const isMore = submitter?.name === "more";
  const isNewList = submitter?.closest(".tile, .match") || submitter?.name === "next";
  const count = tiles().length;
  if (!(await go(form.getAttribute("action"), new FormData(form, submitter), { replace: isMore }))) {
    if (!isWaiting()) resetChoices(form);
    return;
  }
  if (isNewList) scrollTo(0, 0);
  if (isMore) tiles()[count]?.querySelector("a").focus({ preventScroll: true });
  else focusLike(isNewList ? null : focused);
});

document.addEventListener("change", ({ target }) => {
  if (isSearch(target.form) && target.matches("select, [type=checkbox]")) target.form.requestSubmit();
});

// Enter presses the button beside the field, and not the form's first.
document.addEventListener("keydown", (event) => {
  const button = event.key === "Enter" && event.target.matches("#filters input") && event.target.closest(".row")?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.form.requestSubmit(button);
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[hreflang]");
  if (!link || !isSearch(document.querySelector("#query")) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (await visit(link.href)) document.querySelector("a[hreflang]").focus();
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".blend input")) target.closest(".match").style.setProperty("--blend", target.value / 100);
});
