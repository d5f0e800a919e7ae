"""Makes an engine from a path or a URL. Hosting providers write PostgreSQL URLs for libpq, and asyncpg differs."""

import ssl
from typing import Any
from urllib.parse import urlencode

from sqlalchemy import URL, make_url
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from pagehand._shared.ids import new_id

#: The most connections that one worker opens to PostgreSQL.
POOL_SIZE = 10
_SUPABASE_TRANSACTION_PORT = 6543

_DRIVERS = {"sqlite": "sqlite+aiosqlite", "postgres": "postgresql+asyncpg", "postgresql": "postgresql+asyncpg"}

#: asyncpg understands these as libpq does, but only inside a URL of its own.
_FOR_ASYNCPG_URL = {
    *("sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "sslcrl", "sslnegotiation"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version", "application_name", "options", "dbname"),
}
#: Settings of libpq, and tags of providers and other libraries, for which asyncpg has nothing.
_WITHOUT_EFFECT = {
    *("channel_binding", "gssencmode", "sslcompression", "sslsni", "client_encoding", "fallback_application_name"),
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("supa", "connection_limit", "pool_timeout"),
}
#: SQLAlchemy hands these on as they are.
_ASYNCPG_KEYWORDS = {
    *("host", "port", "user", "password", "database", "passfile", "service", "servicefile", "dsn", "ssl", "direct_tls"),
    *("target_session_attrs", "krbsrvname", "gsslib", "prepared_statement_cache_size"),
}


def open_engine(database: str) -> tuple[AsyncEngine, float]:
    """Give the engine, and the seconds that the URL allows for connecting, or 0 if it does not say."""
    url = make_url(database) if "://" in database else URL.create("sqlite", database=database)
    if url.get_backend_name() not in _DRIVERS:
        raise ValueError(f"The database must be SQLite or PostgreSQL, not {url.get_backend_name()}")
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    is_sqlite, connect_seconds = url.get_backend_name() == "sqlite", str(url.query.get("connect_timeout", "0"))
    if not connect_seconds.isdecimal():
        raise ValueError("connect_timeout in the database's URL must be a whole number of seconds")
    options: dict[str, Any] = {} if is_sqlite else {"pool_pre_ping": True, "pool_size": POOL_SIZE}
    if url.get_driver_name() == "asyncpg":
        url, options["connect_args"] = _for_asyncpg(url)
    try:
        # Statements hold what users wrote, so their parameters stay out of errors and logs.
        return create_async_engine(url, hide_parameters=True, **options), float(connect_seconds)
    except ModuleNotFoundError as error:
        cure = f"pip install 'path/to/pagehand[{'server' if is_sqlite else 'postgres'}]'"
        raise ModuleNotFoundError(f"This database needs the {error.name} package. Install it with: {cure}") from error


def _for_asyncpg(url: URL) -> tuple[URL, dict[str, Any]]:
    """The URL without libpq's settings, and the arguments that tell asyncpg the same."""
    query = {name: values[-1] for name, values in url.normalized_query.items() if name not in _ASYNCPG_KEYWORDS}
    url = url.difference_update_query(list(query))
    arguments: dict[str, Any] = {}
    if seconds := int(query.pop("connect_timeout", "0")):
        arguments["timeout"] = seconds
    if query.get("sslrootcert") == "system":  # For libpq this also means sslmode=verify-full.
        del query["sslrootcert"]
        arguments["ssl"] = ssl.create_default_context()
    # Behind such a pooler, the next transaction may get a connection without our statements.
    if query.pop("pgbouncer", "true" if url.port == _SUPABASE_TRANSACTION_PORT else None) == "true":
        arguments |= {"statement_cache_size": 0, "prepared_statement_cache_size": 0}
        arguments["prepared_statement_name_func"] = lambda: new_id("pagehand_")
    if query.get("channel_binding") == "require":
        raise ValueError(
            "The database's URL has channel_binding=require, and asyncpg cannot bind channels. To be sure of the "
            "server, put sslrootcert=system in its place, or sslmode=verify-full with your provider's sslrootcert"
        )
    settings = {name: value for name, value in query.items() if name not in _WITHOUT_EFFECT}
    if schema := settings.pop("schema", None):
        arguments["server_settings"] = {"search_path": '"{}"'.format(schema.replace('"', '""'))}
    if unknown := sorted(settings.keys() - _FOR_ASYNCPG_URL):
        raise ValueError(f"The database's URL has the setting {unknown[0]!r}, which pagehand does not know")
    if settings:
        arguments["dsn"] = f"postgresql://?{urlencode(settings)}"
    return url, arguments
