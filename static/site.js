// Everything here is an enhancement: the pages work without it.
import "./list.js";
import "./region.js";
import "./upload.js";
import "./results.js";
