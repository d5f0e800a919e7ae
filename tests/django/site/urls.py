"""The assistant, and views through which a test signs in and looks at the database."""

import asyncio
import json
import threading
import time

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.db.transaction import non_atomic_requests
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template import engines
from django.urls import include, path
from django.utils import translation
from django.utils.functional import SimpleLazyObject

import pagehand.django
from pagehand.assistant import Completion, Owner, tool
from pagehand.django import background, models
from pagehand.testing import ScriptedModel, check_approvals, check_attachments, check_storage
from tests.server.support import check_spending


def note(line):
    with (settings.BASE_DIR / "log").open("a") as file:
        file.write(f"{line}\n")


class Model:
    """A message such as `rename {"to": "Ann"}` is answered with that call, and anything else with "Done"."""

    async def complete(self, request):
        name, _, arguments = request.messages[-1].content.partition(" ")
        if request.messages[-1].role == "user" and arguments.startswith("{"):
            return Completion(None, [ScriptedModel.call(name, **json.loads(arguments))])
        return Completion("Done")


@tool(approval_required=False, label=lambda args: f"Look among {User.objects.filter(pk=0).count()} others")
def whoami(ctx):
    row = User.objects.get(pk=ctx.user.pk)
    return [row.username, ctx.context.user_permissions, translation.get_language(), connection.in_atomic_block]


@tool(approval_required=False)
def wait(name: str, ctx):
    note(f"began {name}")
    while not (settings.BASE_DIR / name).exists() and not ctx.signal.aborted:
        time.sleep(0.02)
    note(f"{'stopped' if ctx.signal.aborted else 'ended'} {name}")


@tool(permissions=[], preview=lambda args, ctx: [{"label": "Name", "before": ctx.user.first_name, "after": args["to"]}])
def rename(to: str, ctx):
    note(f"renamed {to}")
    User.objects.filter(pk=ctx.user.pk).update(first_name=to)
    ctx.undo_with("restore_name", {"to": ctx.user.first_name}, expect=to)


def present_name(args, ctx):
    if not ctx.user.has_perm("auth.change_user"):
        raise PermissionDenied("You may not change names.")
    return ctx.user.first_name


@tool(permissions=[], reversal_only=True, current_state=present_name)
def restore_name(to: str, ctx):
    note(f"restored {ctx.user.username}")
    User.objects.filter(pk=ctx.user.pk).update(first_name=to)


@tool(approval_required=False)
async def fail(how: str):
    await User.objects.acount()
    if how == "denied":
        raise PermissionDenied(f"Not in {translation.get_language()}.")
    if how == "missing":
        await Group.objects.aget(name="none")
    Group(name="x" * 200).clean_fields()


@tool(permissions=["auth.delete_user"])
def delete_everyone():
    note("deleted everyone")


@tool(approval_required=False)
def add_group(name: str, undo: str, ctx):
    ctx.undo_with(undo, {"id": Group.objects.create(name=name).pk}, expect=name)


def group_name(args):
    return get_object_or_404(Group, pk=args["id"]).name


def let_someone_rename(id):
    """Gives another connection the time to write, between an Undo's check and its reversal."""

    def write():
        Group.objects.filter(pk=id).update(name=f"theirs {id}")
        connection.close()
        note(f"wrote {id}")

    (writer := threading.Thread(target=write)).start()
    writer.join(0.3 if connection.vendor == "sqlite" else 30)  # On SQLite it has to wait until the Undo has ended.


@tool(permissions=["auth.change_user"], reversal_only=True, current_state=group_name)
def clear_group(id: int):
    let_someone_rename(id)
    Group.objects.filter(pk=id).update(name=f"cleared {id}")


@tool(permissions=["auth.change_user"], reversal_only=True, current_state=group_name)
async def clear_group_async(id: int):
    await asyncio.to_thread(let_someone_rename, id)
    await Group.objects.filter(pk=id).aupdate(name=f"cleared {id}")


async def before_message(request, user):
    found = await User.objects.aget(pk=user.pk)
    return f"No more today, {found.username}." if request.input == "Too much" else None


@login_not_required
@non_atomic_requests
def sign_in(request, name):
    user, _ = User.objects.get_or_create(username=name, defaults={"is_staff": not name.startswith("guest")})
    user.user_permissions.set(Permission.objects.filter(codename="change_user"))
    login(request, user)
    return page(request)


class UnreadNonce(SimpleLazyObject):
    """Django 6's nonce is false until someone has read it."""

    def __bool__(self):
        return False


def shop_page(request, shop):
    return HttpResponse(
        engines["django"].from_string("{% load pagehand %}{% pagehand_assistant app_key='shop' %}").render({}, request)
    )


@login_not_required
def page(request):
    nonce = UnreadNonce(lambda: "n0nce") if "nonce" in request.GET else None
    template = engines["django"].from_string(
        "{% load pagehand %}{% pagehand_assistant page_actions=True label=label %}"
    )
    return HttpResponse(template.render({"label": 'Ask "me"', "csp_nonce": nonce}, request))


@non_atomic_requests
def me(request, change):
    user = User.objects.get(pk=request.user.pk)
    if change == "delete":
        user.delete()
    elif change == "restrict":
        user.user_permissions.clear()
    elif change == "demote":
        User.objects.filter(pk=user.pk).update(is_staff=False)
    return JsonResponse({"name": user.first_name})


@login_not_required
def rows(request):
    return JsonResponse(
        [model.objects.count() for model in (models.Conversation, models.Message, models.PendingApproval)], safe=False
    )


@login_not_required
@non_atomic_requests
def contract(request):
    async def check(database):
        await asyncio.gather(check_storage(database.conversations), check_approvals(database.approvals))
        await check_attachments(database.attachments)
        await check_spending(database.spending, Owner("app", "nobody"))

    background.start(check(pagehand.django.DjangoDatabase())).result()
    return HttpResponse("kept")


assistant = pagehand.django.urls(
    model=Model(),
    system_prompt=lambda user: f"You help {User.objects.get(pk=user.pk).username}.",
    tools=[whoami, wait, rename, restore_name, fail, delete_everyone, add_group, clear_group, clear_group_async],
    before_message=before_message,
    on_event=lambda event, user: note(f"{event.type} {user.username}"),
    lease_ms=6_000,
)
in_shop = [
    path("page", shop_page),
    path("help/", pagehand.django.urls(model=Model(), system_prompt="Help.", app_key="shop")),
]
urlpatterns = [
    path("shops/<slug:shop>/", include((in_shop, "shops"))),
    path("groups", lambda request: JsonResponse(dict(Group.objects.values_list("pk", "name")))),
    path("assistant/", assistant),
    path("sign-in/<name>", sign_in),
    path("page", page),
    path("me/<change>", me),
    path("rows", rows),
    path("contract", contract),
]
