// The one place where scripts speak to the visitor. It outlives the page around it, so that screen readers follow.

export const status = document.querySelector("#status");

/** Show a message, and have a screen reader say it. */
export function announce(text, { isProblem = false } = {}) {
  status.textContent = text;
  status.classList.toggle("problem", isProblem);
}

/** Announce one of the messages that the page provides, or with no name, clear it. */
export function say(name) {
  announce(name ? status.dataset[name] : "");
}

/** Report one of the page's messages as a problem, with the files that it is about. */
export function complain(name, files = []) {
  const names = files.map((file) => file.name).join(", ");
  announce(names ? `${names}: ${status.dataset[name]}` : status.dataset[name], { isProblem: true });
}

export const uploadLimit = Number(status.dataset.limit);

status.addEventListener("click", () => say());
addEventListener("keydown", ({ key }) => key === "Escape" && say());
addEventListener("pagehide", () => say());
