// A list's suggestions take a search each, so they follow the list, one at a time. They are accepted in place.
import { announce, say } from "../status.js";
import { ask } from "./asking.js";

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!form.closest(".suggestion")) return;
  event.preventDefault();
  const body = new FormData(form, button);
  button.disabled = true;
  try {
    await ask(form.action, body);
    const done = Object.assign(document.createElement("strong"), { textContent: button.dataset.accepted, tabIndex: -1 });
    button.replaceWith(done);
    done.focus({ preventScroll: true });
    say();
  } catch (error) {
    button.disabled = false;
    if (error.status) announce(error.message);
    else say("offline");
  }
});

for (const slot of document.querySelectorAll("[data-suggestions]")) {
  slot.innerHTML = await ask(slot.dataset.suggestions).catch(() => "");
  delete slot.dataset.suggestions;
}
