// What the template tag adds to the launcher. It is a file, since a site's CSP may forbid inline scripts.
{
  const { header, token, cookie } = document.currentScript.dataset;

  // Signing in again changes the token. A cookie that scripts may read has the new one, and this page has the old.
  const presentToken = () => {
    const pair = cookie && document.cookie.split("; ").find((each) => each.startsWith(`${cookie}=`));
    return pair ? pair.slice(cookie.length + 1) : token;
  };
  globalThis.pagehand?.configure({ headers: () => ({ [header]: presentToken() }) });

  // The admin's theme switch sets this attribute. With :where, any rule of the site's own wins.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :where(html[data-theme="light"]) { --pagehand-color-scheme: light; }
    :where(html[data-theme="dark"]) { --pagehand-color-scheme: dark; }
  `);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
