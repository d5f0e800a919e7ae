// Tells the user why there is no panel where a page asked for one. Python cannot, since Python is what failed.

/**
 * A message and a button that reloads the page. Nothing less would do, since the page's scripts hold a runtime that is
 * gone, or have been told that there is no panel. It has no styles of its own, so it looks like the page around it.
 * @param {string} message @param {string} buttonLabel
 */
export function failureNotice(message, buttonLabel) {
  const [notice, text] = [document.createElement("div"), document.createElement("p")];
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: buttonLabel });
  button.addEventListener("click", () => location.reload());
  notice.className = "pagehand-failure";
  notice.append(Object.assign(text, { role: "alert", textContent: message }), button);
  return notice;
}
