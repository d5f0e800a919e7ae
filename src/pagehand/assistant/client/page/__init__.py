"""Where a controller runs: the tab, the page with its actions, and the one action that the controller adds."""
