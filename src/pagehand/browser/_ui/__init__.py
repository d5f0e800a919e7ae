"""What pagehand draws over a page: the cursor and banner, questions and the inspector."""
