"""Who is told of a call: the host's listeners, and the user through drawings on the page."""
