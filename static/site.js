// Everything here is an enhancement: the pages work without it.
import "./upload.js";
import "./results.js";
