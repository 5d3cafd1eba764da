// The server's routes. A refusal becomes an Error that carries the server's reason.

const PATIENCE_MS = 1500;
let onProgress = () => {};

/** `listener` is told what the server is compiling while a request is kept waiting, and "" afterwards. */
export const watchProgress = (listener) => (onProgress = listener);

async function answer(url, options) {
  let isWaiting = true;
  const timer = setInterval(async () => {
    const text = await ask("progress").catch(() => "");
    if (isWaiting) onProgress(text);
  }, PATIENCE_MS);
  try {
    return await ask(url, options);
  } finally {
    isWaiting = false;
    clearInterval(timer);
    onProgress("");
  }
}

async function ask(url, options) {
  let response;
  try {
    response = await fetch(`internal/${url}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error(
      "The server does not answer. Start gbdtbots serve again and reload: the game is kept in the address.",
    );
  }
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Error(isJson ? (await response.json()).detail : await response.text());
}

export const get = (route, query = {}, signal) =>
  answer(`${route}?${new URLSearchParams(query)}`, { signal });

export const post = (route, query, signal) =>
  answer(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(query),
    signal,
  });
