// The server's routes. A refusal becomes an Error that carries the server's reason.

async function answer(url, options) {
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
