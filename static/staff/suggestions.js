// A list's suggestions take a search each, so they follow the list, one at a time.
import { ask } from "./asking.js";

for (const slot of document.querySelectorAll("[data-suggestions]")) {
  slot.innerHTML = await ask(slot.dataset.suggestions).catch(() => "");
  delete slot.dataset.suggestions;
}
