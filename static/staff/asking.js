// Requests of the staff's scripts. The header makes the server answer an error as JSON, and never with the login page.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Fetch a text, by POST if there is a body. It throws a `Refusal` for an error that the server has sent. */
export async function ask(url, body) {
  const response = await fetch(url, { method: body ? "POST" : "GET", body, headers: { "X-Requested-With": "fetch" } });
  if (response.ok) return response.text();
  const answer = await response.json().catch(() => null);
  throw new Refusal(answer?.error?.message ?? `${response.status} ${response.statusText}`, response.status);
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
