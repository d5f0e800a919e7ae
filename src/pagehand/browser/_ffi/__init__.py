"""The boundary with JavaScript: how values cross it, and the JavaScript face of actions and runtimes."""
