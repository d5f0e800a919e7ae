"""`SqlDatabase`: conversations, approvals and files in SQLite or PostgreSQL, through SQLAlchemy."""
