"""The tables. Each row hangs on its user, so it goes when that user is deleted.

Rows are found by digests of their ids, since databases differ in how long a key may be and whether case matters in it.
Other text is JSON, or is escaped as in JSON. Change these rows only through `DjangoDatabase`.
"""

from django.conf import settings
from django.db import models


class OwnedRow(models.Model):
    """What conversations, approvals and files share. `user` is empty for an owner whose id could be no user's key."""

    key = models.CharField(primary_key=True, max_length=64)
    owner_key = models.CharField(max_length=64, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True


class Conversation(OwnedRow):
    """A conversation's head: its record without the messages."""

    app_key = models.TextField()
    owner_id = models.TextField()
    conversation_id = models.TextField()
    revision = models.CharField(max_length=200)
    title = models.TextField()
    updated_at = models.TextField()
    head = models.TextField()

    class Meta:
        default_permissions = ()


class Message(models.Model):
    """One message in a conversation's log."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    log = models.CharField(max_length=64)
    position = models.IntegerField()
    message = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=("log", "position"), name="pagehand_message_place"),)


class PendingApproval(OwnedRow):
    """An approval that waits for its user's decision."""

    conversation_key = models.CharField(max_length=64, db_index=True)
    approval = models.TextField()

    class Meta:
        default_permissions = ()


class AttachedFile(OwnedRow):
    """A file that a user has uploaded. `expires_at` is empty once it was sent with a message."""

    conversation_id = models.TextField()
    expires_at = models.CharField(max_length=32, null=True, db_index=True)
    attachment = models.TextField()
    content = models.BinaryField()

    class Meta:
        default_permissions = ()


class Spending(OwnedRow):
    """What a user has sent in one hour, and spent on that hour's day."""

    hour = models.BigIntegerField()
    messages = models.BigIntegerField()
    tokens = models.BigIntegerField()

    class Meta:
        default_permissions = ()
