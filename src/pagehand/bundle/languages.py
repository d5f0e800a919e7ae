"""Two assets for each language: its whole catalogue, and the few words that are shown before Python is up."""

import json
import re

from pagehand.bundle.sources import WEB
from pagehand.messages import catalogues

_MARKED = re.compile(r'\bN_\(\s*(".*?")')


def language_assets() -> dict[str, bytes]:
    """`web/loader/language.js` fetches the first, and `web/launcher/words.js` imports the second."""
    early = [json.loads(text) for text in _MARKED.findall((WEB / "launcher" / "labels.js").read_text("utf-8"))]
    assets = {}
    for name in catalogues.names():
        language = catalogues.language_for(name)
        catalogue = {"written_in": language.written_in, "plural": language.plural, "messages": language.messages}
        # They go by their order in that script, which spares every visitor a second copy of the English.
        messages = [language.messages.get(message) for message in early]
        words = {"lang": language.written_in, "isRightToLeft": language.is_right_to_left, "messages": messages}
        assets[f"{name}_catalogue.json"] = _compact(catalogue)
        assets[f"{name}_words.js"] = b"export default " + _compact(words)
    return assets


def _compact(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
