"""The chat panel. It is imported only when a page mounts it.

Start at `mount.py`, which puts the folders together. `js_panel.py` presents the result to JavaScript.

    connection/   makes the controller from a page's options, and remembers the conversation in the tab
    surface/      the frame, with the header and the past conversations
    transcript/   the messages and their steps, and the notices below them
    cards/        the questions that the user answers
    markdown/     a reply's text, drawn as it arrives
    composer/     the text field, and what has not been sent yet
    window/       where the launcher's window goes, to keep out of the page's way

A folder that draws a part of the panel starts at its `view.py`. The other modules here serve several folders.
"""
