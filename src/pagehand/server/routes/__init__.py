"""The assistant's HTTP routes, with no web framework.

`handlers.py` has the table of routes. A request passes `guards.py`, and gets one of `answers.py` or, for a turn, a
`stream.py`. A face, such as `server/app.py` or `django/views.py`, only translates to and from its framework.

A turn is `POST /turns`, with `{conversationId, actions?, page?}` and one of these:

    input, messageId, attachments?     A message. The client makes the ids, and a resend is stored once.
    resumeApproval                     {approvalId, decision, reason?, arguments?}: "approve", "reject" or "edit"
    actionResult                       {callId, response, claimId?, label?, then?}: "continue", "pause" or "stop"
    retry: true, automatic?            Carries on a turn. An automatic retry does so only if it waits for the page.

The answer is one JSON event a line, as `assistant/protocol/events.py` lists them. A blank line every 15 s keeps a quiet
stream open. `GET /user` gives `{key}`, a digest of the owner, which every answer also has in the header
`pagehand-user`. `GET /conversations` gives `{conversations: [{id, title, updatedAt}]}`. `POST /search` takes
`{text, conversationIds}` and gives `{excerpts: {id: text}}`. The other routes are under `/conversations/{id}`, and
answer `{}` unless an arrow says otherwise:

    GET ?start=&end=&limit=                           -> {record, status, pendingApprovals, pendingAction, draft?}
    DELETE
    POST /claim {callId, claimId?, checkpoint?}       -> {claimed, claimId}. Repeat it each second; it lapses in 3.
    POST /stop {}
    POST /undo {callIds}
    POST /reverse {callId}                            -> {ok, undone, reason?}
    POST /reverse/claim {callId}                      -> {ok, undone, reason?}
    POST /reverse/skip {callId}
    POST /title {title}
    POST /feedback {messageId, rating}
    POST /attachments {name, data, anyKind?}          -> {id, name, mediaType, size}. `data` is base64.
    GET /attachments?id=                              -> the file
    DELETE /attachments?id=
    POST /tables {name?, data}                        -> the summary. `data` is a packed table as base64.
    POST /tables/query {sql}                          -> a packed table, as `tables/packing.py` writes it

A refusal is `{code, message, retryable}`, with the HTTP status that `answers.py` gives its code. After a turn's first
event, a failure arrives as `turn_failed`. A user can read the whole of their own record, tools' results included.
"""
