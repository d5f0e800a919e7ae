"""Two assets for each language: its whole catalogue, and the few words that are shown before Python is up."""

import json
import re

from pagehand.bundle.sources import WEB
from pagehand.messages import catalogues

_MARKED = re.compile(r'\bN_\(\s*(".*?")')


def language_assets() -> dict[str, bytes]:
    """`web/loader/language.js` fetches the first, and `web/launcher/words.js` imports the second."""
    scripts = (path.read_text("utf-8") for path in WEB.glob("launcher/*.js"))
    early = sorted({json.loads(text) for script in scripts for text in _MARKED.findall(script)})
    assets = {}
    for name in catalogues.names():
        language = catalogues.language_for(name)
        catalogue = {"written_in": language.written_in, "plural": language.plural, "messages": language.messages}
        messages = {message: language.messages[message] for message in early if message in language.messages}
        words = {"lang": language.written_in, "isRightToLeft": language.is_right_to_left, "messages": messages}
        assets[f"{name}_catalogue.json"] = _compact(catalogue)
        assets[f"{name}_words.js"] = b"export default " + _compact(words)
    return assets


def _compact(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
