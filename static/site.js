// Everything here is an enhancement: the pages work without it.

import "./list.js";
import "./region.js";
import "./upload.js";
import "./results.js";

/** An album's strip of pictures starts at the one that is shown. */
function centreSheets() {
  const shown = document.querySelector(".sheets [aria-current]");
  shown?.parentElement.scrollTo(shown.offsetLeft - (shown.parentElement.clientWidth - shown.offsetWidth) / 2, 0);
}

document.addEventListener("refreshed", centreSheets);
centreSheets();
