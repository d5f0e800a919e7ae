CREATE TABLE public.pagehand_approvals (
    app_key text NOT NULL,
    user_id text NOT NULL,
    conversation_id text NOT NULL,
    approval_id text NOT NULL,
    approval text NOT NULL
);
CREATE TABLE public.pagehand_conversations (
    app_key text NOT NULL,
    user_id text NOT NULL,
    conversation_id text NOT NULL,
    revision text NOT NULL,
    title text NOT NULL,
    updated_at text NOT NULL,
    head text NOT NULL
);
CREATE TABLE public.pagehand_format (
    version integer NOT NULL
);
CREATE TABLE public.pagehand_messages (
    log text NOT NULL,
    "position" integer NOT NULL,
    message text NOT NULL
);
INSERT INTO public.pagehand_approvals VALUES ('notes', 'zo\u00eb', 'approval', 'approval_06200baf4d825cf7b17c2b9f', '{"version":1,"id":"approval_06200baf4d825cf7b17c2b9f","conversationId":"approval","call":{"id":"call_9839031edbaa055bdd17ee9a","name":"delete_note","arguments":{"id":3}},"argumentsCanonical":"{\"id\":3}","createdAt":"2026-12-31T01:57:09.728Z","expiresAt":"2126-12-07T01:57:09.728Z","prompt":"Delete note 3?"}');
INSERT INTO public.pagehand_conversations VALUES ('notes', 'zo\u00eb', 'approval', '5cc48dd7f7d38315e304d048.9.287c8fe08f373aee251869e0', 'Hello', '2026-12-31T01:57:09.734Z', '{"schemaVersion":1,"id":"approval","appKey":"notes","userId":"zoë","title":"Hello","messages":[],"createdAt":"2026-12-31T01:57:09.654Z","updatedAt":"2026-12-31T01:57:09.734Z","metadata":{"assistantRuntime":{"status":"approval_required","at":"2026-12-31T01:57:09.734Z"},"pagehand":{"version":1,"rounds":1,"budget":{"maxRequests":20,"maxOutputTokens":100000,"requests":1,"outputTokens":0},"usage":{"inputTokens":0,"outputTokens":0},"replyId":"msg_abcd5cf8e62ca902bee23e6d"}}}');
INSERT INTO public.pagehand_conversations VALUES ('notes', 'zo\u00eb', 'confirmation', '83a2337d499499dc32190f97.9.43379cd837bcbca2800a519e', 'Hello', '2026-12-31T01:57:09.815Z', '{"schemaVersion":1,"id":"confirmation","appKey":"notes","userId":"zoë","title":"Hello","messages":[],"createdAt":"2026-12-31T01:57:09.745Z","updatedAt":"2026-12-31T01:57:09.815Z","metadata":{"assistantRuntime":{"status":"action_required","at":"2026-12-31T01:57:09.815Z"},"pagehand":{"version":1,"rounds":1,"budget":{"maxRequests":20,"maxOutputTokens":100000,"requests":1,"outputTokens":0},"usage":{"inputTokens":0,"outputTokens":0},"replyId":"msg_cccdd368daf4335f8d0704cf","call":{"id":"call_f913b1a8e335d37a600546d2","stage":"offered"}}}}');
INSERT INTO public.pagehand_format VALUES (1);
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 0, '{"id":"msg_c696e33b498f2e0c6a001e09","role":"user","content":"Hello","createdAt":"2026-12-31T01:57:09.655Z"}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 1, '{"id":"msg_805af71ff1ff6c6a784cdbc3","role":"assistant","content":"Héllo, **世界** 🙂","createdAt":"2026-12-31T01:57:09.665Z","metadata":{"signature":"abc"}}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 2, '{"id":"msg_ed4fb2b463af2ff3c5d287c0","role":"user","content":"Open note 3","createdAt":"2026-12-31T01:57:09.674Z"}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 3, '{"id":"msg_858ae36fd9d96b0010436a97","role":"assistant","content":"","createdAt":"2026-12-31T01:57:09.682Z","toolCalls":[{"id":"call_cc0fb347351a56d2801480cd","name":"open_note","arguments":{"id":3}}]}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 4, '{"id":"msg_070a1b72a60562556cdbe115","role":"tool","content":"{\"ok\":true,\"status\":\"ok\",\"action\":\"open_note\",\"result\":null}","createdAt":"2026-12-31T01:57:09.695Z","toolCallId":"call_cc0fb347351a56d2801480cd","toolName":"open_note","metadata":{"outcome":{"status":"ok","label":"Open note 3"}}}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 5, '{"id":"msg_e2d99191d51619c5217e11f6","role":"assistant","content":"Finished open_note.","createdAt":"2026-12-31T01:57:09.700Z"}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 6, '{"id":"msg_caee27594275774acedc1331","role":"system","content":"The user undid these calls, newest first: open_note. Their results no longer describe the page.","createdAt":"2026-12-31T01:57:09.709Z","metadata":{"undone":["call_cc0fb347351a56d2801480cd"]}}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 7, '{"id":"msg_79170b23ce4f27be1b52489c","role":"user","content":"Delete note 3","createdAt":"2026-12-31T01:57:09.719Z"}');
INSERT INTO public.pagehand_messages VALUES ('5cc48dd7f7d38315e304d048', 8, '{"id":"msg_abcd5cf8e62ca902bee23e6d","role":"assistant","content":"","createdAt":"2026-12-31T01:57:09.727Z","toolCalls":[{"id":"call_9839031edbaa055bdd17ee9a","name":"delete_note","arguments":{"id":3}}]}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 0, '{"id":"msg_77f13d075e472c53f9c62799","role":"user","content":"Hello","createdAt":"2026-12-31T01:57:09.745Z"}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 1, '{"id":"msg_da67d557aadaf63062f5a7e9","role":"assistant","content":"Héllo, **世界** 🙂","createdAt":"2026-12-31T01:57:09.751Z","metadata":{"signature":"abc"}}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 2, '{"id":"msg_232580af9a8652494f64d1f3","role":"user","content":"Open note 3","createdAt":"2026-12-31T01:57:09.756Z"}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 3, '{"id":"msg_00547550e2497e626cfe377c","role":"assistant","content":"","createdAt":"2026-12-31T01:57:09.773Z","toolCalls":[{"id":"call_1c00af8a203398eb39a0faa5","name":"open_note","arguments":{"id":3}}]}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 4, '{"id":"msg_0d7cc4fcaca3cff56b591960","role":"tool","content":"{\"ok\":true,\"status\":\"ok\",\"action\":\"open_note\",\"result\":null}","createdAt":"2026-12-31T01:57:09.792Z","toolCallId":"call_1c00af8a203398eb39a0faa5","toolName":"open_note","metadata":{"outcome":{"status":"ok","label":"Open note 3"}}}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 5, '{"id":"msg_9f1f093f404ae5b69909e30b","role":"assistant","content":"Finished open_note.","createdAt":"2026-12-31T01:57:09.797Z"}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 6, '{"id":"msg_badde71d8157f58cbb8d9907","role":"system","content":"The user undid these calls, newest first: open_note. Their results no longer describe the page.","createdAt":"2026-12-31T01:57:09.803Z","metadata":{"undone":["call_1c00af8a203398eb39a0faa5"]}}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 7, '{"id":"msg_7a967dec8504132e54858663","role":"user","content":"Rename it","createdAt":"2026-12-31T01:57:09.810Z"}');
INSERT INTO public.pagehand_messages VALUES ('83a2337d499499dc32190f97', 8, '{"id":"msg_cccdd368daf4335f8d0704cf","role":"assistant","content":"","createdAt":"2026-12-31T01:57:09.815Z","toolCalls":[{"id":"call_f913b1a8e335d37a600546d2","name":"rename","arguments":{"to":"Plans"}}]}');
ALTER TABLE ONLY public.pagehand_approvals
    ADD CONSTRAINT pagehand_approvals_pkey PRIMARY KEY (app_key, user_id, conversation_id, approval_id);
ALTER TABLE ONLY public.pagehand_conversations
    ADD CONSTRAINT pagehand_conversations_pkey PRIMARY KEY (app_key, user_id, conversation_id);
ALTER TABLE ONLY public.pagehand_format
    ADD CONSTRAINT pagehand_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.pagehand_messages
    ADD CONSTRAINT pagehand_messages_pkey PRIMARY KEY (log, "position");
