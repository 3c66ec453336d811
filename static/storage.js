/** The browser's "sessionStorage" or "localStorage", or null if the visitor has blocked it. */
export function storage(name) {
  try {
    return window[name];
  } catch {
    return null;
  }
}
