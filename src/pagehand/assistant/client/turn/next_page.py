"""The answer to a call whose page has ended, from what the page that came shows."""

from collections.abc import Mapping
from typing import Any

from pagehand._shared.write_status import has_failed

_NEW_PAGE = "A page was loaded after this step. See from that page whether the step did what you meant."


def answer_from(started: Mapping[str, Any], page: dict[str, Any]) -> dict[str, Any]:
    """`started` is the response that the last page left. The call fails if one of its own writes did."""
    result = {"note": _NEW_PAGE, **page}
    rows = page["requests"] if isinstance(page.get("requests"), list) else []
    failed = [row for row in rows if isinstance(row, dict) and not row.get("earlier") and has_failed(row.get("status"))]
    if not failed:
        return {**started, "result": result}
    listed = ", ".join(f"{row.get('method')} {row.get('path')} ({row['status']})" for row in failed)
    message = f"A write of this step did not succeed: {listed}. `result` has the page that was loaded after it."
    failure = {"ok": False, "status": "failed", "ran": True, "reason": "write_failed", "message": message}
    return {**started, **failure, "result": result}
