// Fetches and imports by address. Every failure names the file and what the host should change.

/** @param {string} url */
export async function fetchOrExplain(url) {
  const response = await fetch(url, /** @type {any} */ ({ pagehand: true })).catch((cause) => {
    throw new Error(`${url} could not be fetched. Check the connection, CORS, and the CSP's connect-src.`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}. Check that the file is served there.`);
  return response;
}

/** @param {string} url @returns {Promise<any>} */
export async function importOrExplain(url) {
  try {
    return await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
  } catch {
    await fetchOrExplain(url);
    // Browsers remember a failed import, so another try needs another address.
    return import(/* @vite-ignore */ /* webpackIgnore: true */ `${url}?retry=${Date.now()}`).catch((cause) => {
      throw new Error(
        `${url} could not be imported. It needs a JavaScript content type, and the CSP's script-src must allow it.`,
        { cause },
      );
    });
  }
}
