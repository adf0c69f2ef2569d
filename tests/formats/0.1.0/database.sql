BEGIN TRANSACTION;
CREATE TABLE candidates (
	repository TEXT NOT NULL, 
	id TEXT NOT NULL, 
	dimension TEXT NOT NULL, 
	author TEXT NOT NULL, 
	recipe TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (repository, id)
);
CREATE TABLE conversation_sessions (
	id INTEGER NOT NULL, 
	namespace TEXT NOT NULL, 
	name TEXT NOT NULL, 
	last_position BIGINT NOT NULL, 
	last_id TEXT NOT NULL, 
	ready_position BIGINT NOT NULL, 
	extracted_position BIGINT NOT NULL, 
	rounds BIGINT NOT NULL, 
	runs BIGINT NOT NULL, 
	l1_due BIGINT, 
	l2_due BIGINT, 
	l2_recheck BIGINT, 
	l2_ran BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (namespace, name)
);
INSERT INTO "conversation_sessions" VALUES(1,'orchard','s1',0,'msg-34050ccf56fd96ec6a17',0,0,0,1,NULL,NULL,1799071392387,1799067792370);
CREATE TABLE dimension_progress (
	repository TEXT NOT NULL, 
	dimension TEXT NOT NULL, 
	author TEXT NOT NULL, 
	completion TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (repository, dimension, author)
);
CREATE TABLE forgotten_messages (
	namespace TEXT NOT NULL, 
	id TEXT NOT NULL
);
CREATE TABLE memories (
	id TEXT NOT NULL, 
	namespace TEXT NOT NULL, 
	position BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	text TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	state TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	follows TEXT NOT NULL, 
	standing BOOLEAN NOT NULL, 
	importance BIGINT NOT NULL, 
	use_count BIGINT NOT NULL, 
	said_at BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	used_at BIGINT NOT NULL, 
	faded_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	session BIGINT, 
	scene BIGINT, 
	entities JSON NOT NULL, 
	files JSON NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (namespace, position)
);
INSERT INTO "memories" VALUES('m_92611b2d7e0526','orchard',0,'fact','The ladder is kept in the barn','person','active','','','',0,7,0,1799067790656,1799067790643,1799067790643,1799067790643,0,NULL,NULL,1,'[]','[]');
CREATE TABLE memory_sources (
	id INTEGER NOT NULL, 
	namespace TEXT NOT NULL, 
	source TEXT NOT NULL, 
	memory TEXT NOT NULL, 
	quote TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "memory_sources" VALUES(1,'orchard','note:20f0bb3b0e7c','m_92611b2d7e0526','The ladder is kept in the barn',1799067790666);
CREATE TABLE message_outlines (
	namespace TEXT NOT NULL, 
	start BIGINT NOT NULL, 
	entries BLOB NOT NULL, 
	PRIMARY KEY (namespace, start)
);
CREATE TABLE messages (
	namespace TEXT NOT NULL, 
	position BIGINT NOT NULL, 
	id TEXT NOT NULL, 
	session BIGINT NOT NULL, 
	previous BIGINT NOT NULL, 
	role TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (namespace, position), 
	UNIQUE (namespace, id)
);
INSERT INTO "messages" VALUES('orchard',0,'msg-34050ccf56fd96ec6a17',1,-1,'user',1788253201000,'Fix the basket count. We always weigh fruit in grams.');
CREATE TABLE namespaces (
	name TEXT NOT NULL, 
	next_message BIGINT NOT NULL, 
	indexed_messages BIGINT NOT NULL, 
	next_memory BIGINT NOT NULL, 
	facts_since_profile BIGINT NOT NULL, 
	l3_due BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "namespaces" VALUES('orchard',1,0,1,0,NULL);
CREATE TABLE profiles (
	namespace TEXT NOT NULL, 
	written TEXT NOT NULL, 
	generated TEXT NOT NULL, 
	first_position BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	PRIMARY KEY (namespace)
);
INSERT INTO "profiles" VALUES('orchard','','# Profile

## Facts and decisions

- The ladder is kept in the barn

## Scenes

- general.md: General',0,1799067792412,1799067792412);
CREATE TABLE repositories (
	"key" TEXT NOT NULL, 
	source TEXT NOT NULL, 
	analyst TEXT NOT NULL, 
	state TEXT NOT NULL, 
	problem TEXT NOT NULL, 
	token TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE scenes (
	id INTEGER NOT NULL, 
	namespace TEXT NOT NULL, 
	path TEXT NOT NULL, 
	title TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	written TEXT, 
	heat BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (namespace, path)
);
INSERT INTO "scenes" VALUES(1,'orchard','general.md','General','General',NULL,1,1799067792374,1799067792385);
CREATE TABLE skill_folders (
	repository TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	PRIMARY KEY (repository, folder)
);
CREATE TABLE stillroom_format (
	version INTEGER NOT NULL
);
INSERT INTO "stillroom_format" VALUES(1);
CREATE TABLE text_postings (
	namespace TEXT NOT NULL, 
	shelf TEXT NOT NULL, 
	block INTEGER NOT NULL, 
	term TEXT NOT NULL, 
	entries BLOB NOT NULL, 
	PRIMARY KEY (namespace, shelf, block, term)
);
INSERT INTO "text_postings" VALUES('orchard','memories',0,'barn',X'0000010300');
INSERT INTO "text_postings" VALUES('orchard','memories',0,'keep',X'0000010300');
INSERT INTO "text_postings" VALUES('orchard','memories',0,'ladder',X'0000010300');
CREATE TABLE text_vectors (
	namespace TEXT NOT NULL, 
	shelf TEXT NOT NULL, 
	position BIGINT NOT NULL, 
	model TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (namespace, shelf, position, model)
);
CREATE TABLE token_spending (
	ledger TEXT NOT NULL, 
	tokens BIGINT NOT NULL, 
	PRIMARY KEY (ledger)
);
CREATE TABLE transcript_files (
	agent TEXT NOT NULL, 
	path TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	complete BOOLEAN, 
	PRIMARY KEY (agent, path)
);
INSERT INTO "transcript_files" VALUES('claude','file:///transcripts/p/s1.jsonl','215:1799067790732535906',1);
CREATE TABLE transcript_sources (
	agent TEXT NOT NULL, 
	path TEXT NOT NULL, 
	PRIMARY KEY (agent, path)
);
INSERT INTO "transcript_sources" VALUES('claude','/transcripts');
CREATE TABLE usage_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	repository TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	conversation TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	task TEXT NOT NULL, 
	used TEXT NOT NULL, 
	UNIQUE (repository, "key")
);
INSERT INTO "usage_events" VALUES(1,'orchard','00d2090b6a4cc661ead9',1788256800.0,'','','prune the pear trees','["skill:pruning"]');
CREATE TABLE usage_items (
	repository TEXT NOT NULL, 
	node TEXT NOT NULL, 
	item TEXT NOT NULL, 
	PRIMARY KEY (repository, node)
);
INSERT INTO "usage_items" VALUES('orchard','skill:pruning','{"id":"pruning","text":"Prune fruit trees","plane":"skill","tags":[],"related":[]}');
CREATE INDEX ix_conversation_sessions_l1_due ON conversation_sessions (l1_due);
CREATE INDEX ix_conversation_sessions_l2_recheck ON conversation_sessions (l2_recheck);
CREATE INDEX ix_conversation_sessions_l2_due ON conversation_sessions (l2_due);
CREATE INDEX messages_by_time ON messages (namespace, at, position);
CREATE INDEX messages_by_session ON messages (session, position);
CREATE INDEX memories_by_scene ON memories (namespace, scene, position);
CREATE INDEX memory_sources_by_source ON memory_sources (namespace, source);
CREATE INDEX memory_sources_by_memory ON memory_sources (memory);
CREATE INDEX usage_events_in_order ON usage_events (repository, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('usage_events',1);
COMMIT;
