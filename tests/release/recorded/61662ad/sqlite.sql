BEGIN TRANSACTION;
CREATE TABLE pagehand_approvals (
	app_key TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	approval_id TEXT NOT NULL, 
	approval TEXT NOT NULL, 
	PRIMARY KEY (app_key, user_id, conversation_id, approval_id)
);
INSERT INTO "pagehand_approvals" VALUES('notes','zo\u00eb','approval','approval_296e22baa8be7223c2317c57','{"version":1,"id":"approval_296e22baa8be7223c2317c57","conversationId":"approval","call":{"id":"call_d1e50f0443ad62eacd275e16","name":"delete_note","arguments":{"id":3}},"argumentsCanonical":"{\"id\":3}","createdAt":"2026-12-26T23:42:31.035Z","expiresAt":"2126-12-02T23:42:31.035Z","prompt":"Delete note 3?"}');
INSERT INTO "pagehand_approvals" VALUES('notes','zo\u00eb','conv_c02ded48ec5f568494c46a1b','approval_93d2fcb2fc50f61adafd4649','{"version":1,"id":"approval_93d2fcb2fc50f61adafd4649","conversationId":"conv_c02ded48ec5f568494c46a1b","call":{"id":"call_e57cf235e6f42f1280a0a540","name":"delete_note","arguments":{"id":3}},"argumentsCanonical":"{\"id\":3}","createdAt":"2026-12-26T23:43:08.054Z","expiresAt":"2126-12-02T23:43:08.054Z","prompt":"Delete note 3?"}');
CREATE TABLE pagehand_conversations (
	app_key TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	title TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	head TEXT NOT NULL, 
	PRIMARY KEY (app_key, user_id, conversation_id)
);
INSERT INTO "pagehand_conversations" VALUES('notes','zo\u00eb','approval','54bfdd491cdeed55c8f24740.9.7c70df151a728982e9dd980c','Hello','2026-12-26T23:42:31.043Z','{"schemaVersion":1,"id":"approval","appKey":"notes","userId":"zoë","title":"Hello","messages":[],"createdAt":"2026-12-26T23:42:30.955Z","updatedAt":"2026-12-26T23:42:31.043Z","metadata":{"assistantRuntime":{"status":"approval_required","at":"2026-12-26T23:42:31.043Z"},"pagehand":{"version":1,"rounds":1,"budget":{"maxRequests":20,"maxOutputTokens":100000,"requests":1,"outputTokens":0},"usage":{"inputTokens":0,"outputTokens":0},"replyId":"msg_16999a9d821ad5e7b66b4430"}}}');
INSERT INTO "pagehand_conversations" VALUES('notes','zo\u00eb','confirmation','e7bc0f9c73e046c04dfd7396.9.a4bd0592e0a64240983b5aae','Hello','2026-12-26T23:42:31.135Z','{"schemaVersion":1,"id":"confirmation","appKey":"notes","userId":"zoë","title":"Hello","messages":[],"createdAt":"2026-12-26T23:42:31.057Z","updatedAt":"2026-12-26T23:42:31.135Z","metadata":{"assistantRuntime":{"status":"action_required","at":"2026-12-26T23:42:31.135Z"},"pagehand":{"version":1,"rounds":1,"budget":{"maxRequests":20,"maxOutputTokens":100000,"requests":1,"outputTokens":0},"usage":{"inputTokens":0,"outputTokens":0},"replyId":"msg_93dd1f8b1a170c8958a2590f","call":{"id":"call_4fd69250b3e487a7601a6f73","stage":"offered"}}}}');
INSERT INTO "pagehand_conversations" VALUES('notes','zo\u00eb','conv_c02ded48ec5f568494c46a1b','da68a4fabbc8467bb304b165.4.b6376c2338162ddc4b565a95','Hello','2026-12-26T23:43:08.079Z','{"schemaVersion":1,"id":"conv_c02ded48ec5f568494c46a1b","appKey":"notes","userId":"zoë","title":"Hello","messages":[],"createdAt":"2026-12-26T23:43:07.832Z","updatedAt":"2026-12-26T23:43:08.079Z","metadata":{"assistantRuntime":{"status":"approval_required","at":"2026-12-26T23:43:08.079Z"},"pagehand":{"version":1,"rounds":1,"budget":{"maxRequests":20,"maxOutputTokens":100000,"requests":1,"outputTokens":0},"usage":{"inputTokens":0,"outputTokens":0},"replyId":"msg_317586648507ee954c3cbe27"}}}');
CREATE TABLE pagehand_format (
	version INTEGER NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "pagehand_format" VALUES(1);
CREATE TABLE pagehand_messages (
	log TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	message TEXT NOT NULL, 
	PRIMARY KEY (log, position)
);
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',0,'{"id":"msg_35d90fd1b72d07385ab0935a","role":"user","content":"Hello","createdAt":"2026-12-26T23:42:30.955Z"}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',1,'{"id":"msg_4c4979130945c95b8f8a53c7","role":"assistant","content":"Héllo, **世界** 🙂","createdAt":"2026-12-26T23:42:30.966Z","metadata":{"signature":"abc"}}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',2,'{"id":"msg_5539c06cde4644a400ec29bf","role":"user","content":"Open note 3","createdAt":"2026-12-26T23:42:30.977Z"}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',3,'{"id":"msg_fe326b597ac70dbd5a76d07c","role":"assistant","content":"","createdAt":"2026-12-26T23:42:30.985Z","toolCalls":[{"id":"call_f98f815c1606d5b86c47988e","name":"open_note","arguments":{"id":3}}]}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',4,'{"id":"msg_adbd9fd466d23533afa70d12","role":"tool","content":"{\"ok\":true,\"status\":\"ok\",\"action\":\"open_note\",\"result\":null}","createdAt":"2026-12-26T23:42:31.000Z","toolCallId":"call_f98f815c1606d5b86c47988e","toolName":"open_note","metadata":{"outcome":{"status":"ok","label":"Open note 3"}}}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',5,'{"id":"msg_60c0c2e50662a18b186cb559","role":"assistant","content":"Finished open_note.","createdAt":"2026-12-26T23:42:31.008Z"}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',6,'{"id":"msg_1831aec4f649cf4beb92b729","role":"system","content":"The user undid these calls, newest first: open_note. Their results no longer describe the page.","createdAt":"2026-12-26T23:42:31.018Z","metadata":{"undone":["call_f98f815c1606d5b86c47988e"]}}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',7,'{"id":"msg_9e982bb36b9ab76cc11fdf57","role":"user","content":"Delete note 3","createdAt":"2026-12-26T23:42:31.028Z"}');
INSERT INTO "pagehand_messages" VALUES('54bfdd491cdeed55c8f24740',8,'{"id":"msg_16999a9d821ad5e7b66b4430","role":"assistant","content":"","createdAt":"2026-12-26T23:42:31.035Z","toolCalls":[{"id":"call_d1e50f0443ad62eacd275e16","name":"delete_note","arguments":{"id":3}}]}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',0,'{"id":"msg_1c56082fd22c2d486c9e99a1","role":"user","content":"Hello","createdAt":"2026-12-26T23:42:31.057Z"}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',1,'{"id":"msg_eb66fc759833085f95c816b4","role":"assistant","content":"Héllo, **世界** 🙂","createdAt":"2026-12-26T23:42:31.064Z","metadata":{"signature":"abc"}}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',2,'{"id":"msg_fe2610c0d60e0a279725aeb6","role":"user","content":"Open note 3","createdAt":"2026-12-26T23:42:31.075Z"}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',3,'{"id":"msg_ec8786cbf75a20c6bca976f1","role":"assistant","content":"","createdAt":"2026-12-26T23:42:31.083Z","toolCalls":[{"id":"call_ed8738a6f3b8b2dac3476874","name":"open_note","arguments":{"id":3}}]}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',4,'{"id":"msg_53a720eb804b124c537fc338","role":"tool","content":"{\"ok\":true,\"status\":\"ok\",\"action\":\"open_note\",\"result\":null}","createdAt":"2026-12-26T23:42:31.098Z","toolCallId":"call_ed8738a6f3b8b2dac3476874","toolName":"open_note","metadata":{"outcome":{"status":"ok","label":"Open note 3"}}}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',5,'{"id":"msg_ba569480a971f1e4d8aabbdf","role":"assistant","content":"Finished open_note.","createdAt":"2026-12-26T23:42:31.106Z"}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',6,'{"id":"msg_0e2df329a21de45d8f68d92e","role":"system","content":"The user undid these calls, newest first: open_note. Their results no longer describe the page.","createdAt":"2026-12-26T23:42:31.116Z","metadata":{"undone":["call_ed8738a6f3b8b2dac3476874"]}}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',7,'{"id":"msg_eb5f46218a8c0d0f86e7c0c4","role":"user","content":"Rename it","createdAt":"2026-12-26T23:42:31.127Z"}');
INSERT INTO "pagehand_messages" VALUES('e7bc0f9c73e046c04dfd7396',8,'{"id":"msg_93dd1f8b1a170c8958a2590f","role":"assistant","content":"","createdAt":"2026-12-26T23:42:31.135Z","toolCalls":[{"id":"call_4fd69250b3e487a7601a6f73","name":"rename","arguments":{"to":"Plans"}}]}');
INSERT INTO "pagehand_messages" VALUES('da68a4fabbc8467bb304b165',0,'{"id":"msg_1f8589bf264afde43762eaea","role":"user","content":"Hello","createdAt":"2026-12-26T23:43:07.833Z"}');
INSERT INTO "pagehand_messages" VALUES('da68a4fabbc8467bb304b165',1,'{"id":"msg_d36b5bddc7cca4660fbfe896","role":"assistant","content":"Héllo, **世界** 🙂","createdAt":"2026-12-26T23:43:07.849Z","metadata":{"signature":"abc"}}');
INSERT INTO "pagehand_messages" VALUES('da68a4fabbc8467bb304b165',2,'{"id":"msg_1e561f7819bcdc98a9cfd951","role":"user","content":"Delete note 3","createdAt":"2026-12-26T23:43:08.044Z"}');
INSERT INTO "pagehand_messages" VALUES('da68a4fabbc8467bb304b165',3,'{"id":"msg_317586648507ee954c3cbe27","role":"assistant","content":"","createdAt":"2026-12-26T23:43:08.054Z","toolCalls":[{"id":"call_e57cf235e6f42f1280a0a540","name":"delete_note","arguments":{"id":3}}]}');
COMMIT;
