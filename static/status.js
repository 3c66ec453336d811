const status = document.querySelector("#status");

/** Show a message, and have a screen reader say it. */
export function announce(text) {
  status.textContent = text;
}

/** Announce one of the messages that the page provides, or with no name, clear it. */
export function say(name) {
  announce(name ? status.dataset[name] : "");
}

export const uploadLimit = Number(status.dataset.limit);

addEventListener("pageshow", () => say());
