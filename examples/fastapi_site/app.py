"""A notes site with server-rendered pages, a login cookie, and an assistant that has two tools.

pip install "path/to/pagehand[server]" fastapi
pagehand bundle static/pagehand
PAGEHAND_MODEL=NAME PAGEHAND_BASE_URL=URL uvicorn --factory examples.fastapi_site.app:create_site
"""

import secrets
from html import escape
from pathlib import Path
from urllib.parse import parse_qs

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles

from pagehand.actions import ActionError
from pagehand.assistant import ModelAdapter, Tool, ToolContext, tool
from pagehand.server import User, create_app
from pagehand.server.serve import model_from_environment

FIRST_NOTES = {1: "Buy oat milk", 2: "Book the dentist", 3: "Renew the passport"}
LOGIN_FORM = """<form method="post" action="/login">
<label>Any name <input name="name" required maxlength="40"></label> <button>Sign in</button></form>"""
HOME_LINK = '<a href="/">All notes</a>'
CHAT = """<aside id="chat" style="position: fixed; inset: 0 0 0 auto; width: min(360px, 50%)">
</aside><script type="module" src="/chat.js"></script>"""

Notes = dict[str, dict[int, str]]


def note_tools(notes: Notes) -> list[Tool]:
    @tool(approval_required=False, label="Read your notes")
    def list_notes(ctx: ToolContext) -> list[dict[str, object]]:
        """List the user's notes, with their ids."""
        return [{"id": id, "text": text} for id, text in notes[ctx.context.user_id].items()]

    def preview(args: dict[str, int], ctx: ToolContext) -> list[dict[str, object]]:
        return [{"label": f"Note {args['id']}", "before": find(ctx, args["id"]), "after": None}]

    @tool(
        label=lambda args: f"Delete note {args['id']}",
        confirm_prompt="Delete this note?",
        confirm_label="Delete",
        preview=preview,
        permissions=["notes:delete"],  # An approval is the user's consent, and grants no permission.
    )
    def delete_note(id: int, ctx: ToolContext) -> dict[str, object]:
        """Delete one of the user's notes for good."""
        text = find(ctx, id)
        del notes[ctx.context.user_id][id]
        return {"deleted": text, "remaining": len(notes[ctx.context.user_id])}

    def find(ctx: ToolContext, id: int) -> str:
        if id not in notes[ctx.context.user_id]:
            raise ActionError(f"There is no note {id}")
        return notes[ctx.context.user_id][id]

    return [list_notes, delete_note]


def page(title: str, body: str, chat: str = CHAT, status: int = 200) -> HTMLResponse:
    head = f'<meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    html = f'<!doctype html><html lang="en">{head}<main><h1>{escape(title)}</h1>{body}</main>{chat}'
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})  # Or Back would show a note that is gone.


def create_site(
    model: ModelAdapter | None = None, database: str = "notes-assistant.db", bundle: str = "static/pagehand"
) -> FastAPI:
    site = FastAPI()
    site.mount("/pagehand", StaticFiles(directory=bundle, check_dir=False))
    site.add_route("/chat.js", lambda request: FileResponse(Path(__file__).with_name("chat.js")))
    notes: Notes = {}
    sessions: dict[str, str] = {}

    def authenticate(request: Request) -> User | None:
        name = sessions.get(request.cookies.get("session", ""))
        return User(name, ["notes:delete"]) if name else None

    @site.post("/login")
    async def login(request: Request) -> Response:
        """Takes anyone's word for who they are. Put your own login here."""
        name = parse_qs((await request.body()).decode(errors="replace")).get("name", [""])[0].strip()
        if not 0 < len(name) <= 40:
            return page("Sign in", f"<p>Give a name of 1 to 40 characters.</p>{LOGIN_FORM}", chat="", status=400)
        token = secrets.token_urlsafe()
        sessions[token] = name
        notes.setdefault(name, dict(FIRST_NOTES))
        response = RedirectResponse("/", 303)
        response.set_cookie("session", token, httponly=True, samesite="lax")
        return response

    @site.get("/")
    async def index(request: Request) -> HTMLResponse:
        if not (user := authenticate(request)):
            return page("Sign in", LOGIN_FORM, chat="")
        items = "".join(f'<li><a href="/notes/{id}">{escape(text)}</a>' for id, text in notes[user.id].items())
        return page(f"Notes of {user.id}", f"<ul>{items}</ul>")

    @site.get("/notes/{id:int}")
    async def note(id: int, request: Request) -> Response:
        if not (user := authenticate(request)):
            return RedirectResponse("/", 303)
        if id not in notes[user.id]:
            return page("No such note", f"There is no note {id}. {HOME_LINK}", status=404)
        return page(f"Note {id}", f"<p>{escape(notes[user.id][id])}</p>{HOME_LINK}")

    @site.exception_handler(404)
    async def not_found(request: Request, error: Exception) -> HTMLResponse:
        return page("Not found", HOME_LINK, chat="", status=404)

    assistant = create_app(
        authenticate=authenticate,
        model=model or model_from_environment(),
        app_key="notes",
        system_prompt="You help the user with their notes. Look a note up before you delete it.",
        tools=note_tools(notes),
        database=database,
    )
    site.mount("/assistant", assistant)
    return site
