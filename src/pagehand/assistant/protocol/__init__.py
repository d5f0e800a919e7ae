"""What both sides of a turn speak: records, statuses, requests, events, errors and the view of a conversation."""
