const status = document.querySelector("#status");

/** Show and announce one of the messages that the page provides, or with no name, clear it. */
export function say(name) {
  status.textContent = name ? status.dataset[name] : "";
}

export const uploadLimit = Number(status.dataset.limit);

addEventListener("pageshow", () => say());
