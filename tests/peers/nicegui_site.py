"""A NiceGUI app, with a plain socket.io server beside it. Run as `python nicegui_site.py PORT BUNDLE`."""

import sys

import socketio
from nicegui import app, ui

arrived = []
chat = socketio.AsyncServer(async_mode="asgi", cors_allowed_origins="*", ping_interval=0.2)
chat.on("remove", lambda _, order: arrived.append(f"remove {order}"))
app.mount("/chat", socketio.ASGIApp(chat, socketio_path="/chat"))
app.add_static_files("/pagehand", sys.argv[2])


@app.get("/arrived")
def take_arrived():
    return [arrived.pop(0) for _ in range(len(arrived))]


@ui.page("/")
def index():
    ui.add_head_html('<script src="/pagehand/pagehand.js" data-page-actions></script>')
    state = ui.label("Nothing yet")
    ui.timer(0.3, lambda: None)

    def act(name):
        arrived.append(name)
        state.set_text(f"Did {name}")

    with ui.tabs(on_change=lambda change: act(change.value)):
        ui.tab("Closed")
        ui.tab("Late")
        ui.tab("Paid")
        ui.tab("Open")
    ui.html("<details><summary>Help</summary>Some words</details>", sanitize=False)
    ui.button("Save", on_click=lambda: act("save"))


ui.run(host="127.0.0.1", port=int(sys.argv[1]), reload=False, show=False, show_welcome_message=False)
