// A double click, or a second key before the next page has loaded, must not send a second change.
const PATIENCE = 5000;
let sent = -Infinity;

addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - sent < PATIENCE) event.preventDefault();
  else sent = event.timeStamp;
});

addEventListener("pageshow", () => (sent = -Infinity));
