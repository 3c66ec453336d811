// Review by keyboard: a digit chooses the best copy, or with Shift sets one apart. A control names its own letter.

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code);
  const letter = /^[a-z]$/i.test(event.key) && event.key.toLowerCase();
  const control = digit
    ? document.querySelectorAll(`#review [name=${event.shiftKey ? "apart" : "best"}]`)[digit[1] - 1]
    : letter && document.querySelector(`[aria-keyshortcuts="${letter}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});
