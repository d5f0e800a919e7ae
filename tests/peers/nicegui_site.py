"""A NiceGUI app, with a plain socket.io server beside it. Run as `python nicegui_site.py PORT BUNDLE HEAD`."""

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
    ui.add_head_html(sys.argv[3])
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


@ui.page("/claim")
def claim():
    ui.add_head_html(sys.argv[3])
    files = {}

    async def keep(event):
        files[event.file.name] = [event.file.content_type, (await event.file.read()).hex()]

    def send():
        arrived.append({"kind": kind.value, "day": day.value, "files": dict(files)})
        ui.notify("Your claim was sent")

    kind = ui.select(["Hotel", "Meals", "Travel"], label="Kind").classes("w-48")
    day = ui.date_input("Day")
    ui.upload(label="Receipt", auto_upload=True, on_upload=keep).props("accept=.pdf")
    ui.button("Send", on_click=send)


ui.run(host="127.0.0.1", port=int(sys.argv[1]), reload=False, show=False, show_welcome_message=False)
