// Finds out who is signed in before Python is up, so that unsent text returns only to its author.

/** @param {any} option */
const valueOf = (option) => (typeof option === "function" ? option() : option);

/**
 * A stable name for the user, or "" if there is none or nobody can tell us.
 * @param {string} endpoint @param {Record<string, any>} options the panel's
 * @returns {Promise<string>}
 */
export async function signedInUser(endpoint, options) {
  try {
    if (options.agui) return options.agui.userId ?? "";
    if (options.model) return valueOf(options.context).identity.userId;
    const address = `${(options.endpoint ?? endpoint).replace(/\/+$/, "")}/user`;
    const answer = await fetch(address, { headers: await valueOf(options.headers) });
    return (await answer.json()).key ?? "";
  } catch {
    return "";
  }
}
