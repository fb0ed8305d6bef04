-- pg_dump of what release 0.1.0 stored when it ran lull.yaml, with both receivers answering 500.
INSERT INTO public.activity (at, source, rule, received, released) VALUES
	('2027-01-02 03:29:20.244607+00', 'app', '', 3, 3),
	('2027-01-02 03:29:22.249296+00', 'app', 'door', 1, 1),
	('2027-01-02 03:29:22.249296+00', 'app', 'judged', 1, 0),
	('2027-01-02 03:29:22.249296+00', 'app', 'ordered', 1, 0),
	('2027-01-02 03:29:22.249296+00', 'app', 'merged', 2, 0),
	('2027-01-02 03:29:22.249296+00', 'app', 'digest', 2, 0),
	('2027-01-02 03:29:22.249296+00', 'app', 'doc.updated', 2, 0);
INSERT INTO public.dead_letters (sink_id, event, attempts, last_error, died_at) VALUES
	(2, 3, 1, 'HTTP 500', '2027-01-02 03:29:20.982347+00');
INSERT INTO public.deliveries (event, sink_id, attempts, lane, due_at, not_before, failing_since, requeued_at, last_error) VALUES
	(3, 3, 0, -2704138934601647703, NULL, NULL, NULL, NULL, NULL),
	(2, 1, 0, -6995810534732402301, NULL, NULL, NULL, NULL, NULL),
	(3, 1, 0, -6995810534732402301, NULL, NULL, NULL, NULL, NULL),
	(4, 3, 0, 7818981405050336775, '2027-01-02 03:29:21.087086+00', NULL, NULL, NULL, NULL),
	(1, 1, 2, -6995810534732402301, '2027-01-02 03:29:24.09156+00', '2027-01-02 03:29:22.08556+00', '2027-01-02 03:29:20.9827+00', NULL, 'HTTP 500'),
	(2, 3, 0, -2704138934601647703, '2027-01-02 03:29:23.232588+00', NULL, NULL, NULL, NULL);
INSERT INTO public.events (id, created_at, lane, source_id, size, source, event_type, entity_id, event_id, occurred_at, data, meta) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 03:29:20.143624+00', 62657710991904150, 1, 24, 'app', 'job.started', 'j1', 'e1', NULL, '{"n":1}', '{}'),
	(2, '2027-01-02 03:29:20.143624+00', 62657710991904150, 1, 41, 'app', 'job.step', 'j1', 'e2', NULL, '{"n":2.50,"text":"é\u0000"}', '{}'),
	(3, '2027-01-02 03:29:20.143624+00', 62657710991904150, 1, 23, 'app', 'job.failed', 'j1', 'e3', NULL, '{"n":3}', '{}'),
	(4, '2027-01-02 03:29:21.044376+00', -5321857257779527112, 1, 37, 'app', 'door.changed', 'front', 'e4', NULL, '{"state":"open"}', '{}');
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES
	(1, '1', 'schema', 'SQL', 'V1__schema.sql', 1868104518, 'postgres', '2027-01-02 03:29:16.604616', 297, true);
INSERT INTO public.gateway (only_row, downtime_micros, trimmed_through) VALUES
	(true, 0, 0);
INSERT INTO public.nodes (id, seen_at, alive_until) VALUES
	('5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', '2027-01-02 03:29:23.390253+00', '2027-01-02 03:29:23.390253+00');
INSERT INTO public.pending_events (id, count, first_seen_at, last_seen_at, flush_at, wake_at, quiet_at, held_since, policy_id, size, source, rule, strategy, key, cap_at, value_before, value, newest_at, forget_at, event_type, entity_id, event_id, occurred_at, data, meta) VALUES
	('d8e8099a-4007-eec9-27ec-798b9cdb6704', 2, '2027-01-02 03:29:21.144411+00', '2027-01-02 03:29:21.144412+00', '2027-01-02 04:29:21.144412+00', '2027-01-02 04:29:21.144412+00', '2027-01-02 04:29:21.144412+00', '2027-01-02 03:29:21.144412+00', 1, 26, 'app', 'doc.updated', 'debounce', 'doc.updated:d1', '2027-01-02 13:29:21.144411+00', NULL, NULL, NULL, NULL, 'doc.updated', 'd1', 'e6', NULL, '{"rev":2}', '{}'),
	('1627096d-69d2-fd12-10c9-1b214f7c1578', 2, '2027-01-02 03:29:21.144413+00', '2027-01-02 03:29:21.144414+00', '2027-01-02 04:29:21.144414+00', '2027-01-02 04:29:21.144414+00', '2027-01-02 04:29:21.144414+00', '2027-01-02 03:29:21.144414+00', 2, 161, 'app', 'merged', 'debounce', 'profile.updated:p1', '2027-01-02 13:29:21.144413+00', NULL, NULL, NULL, NULL, 'profile.updated', 'p1', 'e8', NULL, '{"city":"Oslo"}', '{}'),
	('0dd25600-b709-f70d-e85f-725a873caa4c', 2, '2027-01-02 03:29:21.144415+00', '2027-01-02 03:29:21.144416+00', '2027-01-02 04:29:21.144415+00', '2027-01-02 04:29:21.144415+00', '2027-01-02 04:29:21.144415+00', '2027-01-02 03:29:21.144416+00', 3, 405, 'app', 'digest', 'batch', 'comment.added:c1', NULL, NULL, NULL, NULL, NULL, 'comment.added', 'c1', 'e10', NULL, '{"text":"two"}', '{}'),
	('d2aa0a68-ad37-b4fd-824e-8e455ef64022', 1, '2027-01-02 03:29:21+00', '2027-01-02 03:29:21+00', '2027-01-02 04:29:21.144417+00', '2027-01-02 04:29:21.144417+00', '2027-01-02 04:29:21+00', '2027-01-02 03:29:21.144417+00', 4, 29, 'app', 'ordered', 'debounce', 'order.updated:o1', '2027-01-02 13:29:21+00', NULL, NULL, '2027-01-02 03:29:21+00', NULL, 'order.updated', 'o1', 'e11', '2027-01-02 03:29:21+00', '{"rev":2}', '{}');
INSERT INTO public.pending_parts (window_id, "position", seen_at, data, item) VALUES
	('1627096d-69d2-fd12-10c9-1b214f7c1578', 1, '2027-01-02 03:29:21.144413+00', '{"name":"Ada"}', NULL),
	('1627096d-69d2-fd12-10c9-1b214f7c1578', 2, '2027-01-02 03:29:21.144414+00', '{"city":"Oslo"}', NULL),
	('0dd25600-b709-f70d-e85f-725a873caa4c', 1, '2027-01-02 03:29:21.144415+00', '{"text":"one"}', '{"event_id":"e9","event_type":"comment.added","entity_id":"c1","occurred_at":null,"seen_at":"2027-01-02T03:29:21.144415Z"}'),
	('0dd25600-b709-f70d-e85f-725a873caa4c', 2, '2027-01-02 03:29:21.144416+00', '{"text":"two"}', '{"event_id":"e10","event_type":"comment.added","entity_id":"c1","occurred_at":null,"seen_at":"2027-01-02T03:29:21.144416Z"}');
INSERT INTO public.policies (id, hash, settings) OVERRIDING SYSTEM VALUE VALUES
	(1, '821b5079-e551-17aa-bf84-7fa3b811f602', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null}'),
	(2, 'cfd38711-ddfb-e1f3-31ba-91371cfc5fca', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"merge","time":"processing","max_count":null,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null}'),
	(3, 'c00e343a-9cba-5b75-27c6-b34663964a8b', '{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"collect","time":"processing","max_count":1000,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null}'),
	(4, '5480e97f-003a-e89c-b848-8423dbc0ec1c', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"event","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null}'),
	(5, 'be508e70-7597-2e7f-bf13-57f40836e04e', '{"strategy":"debounce","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":"entity_id","value":"data.state","flush_when":null}'),
	(6, '9aafa4fd-1652-6512-21e0-0f1f5f02a255', '{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null}');
INSERT INTO public.pull_batches (id, sink_id, created_at, events) OVERRIDING SYSTEM VALUE VALUES
	(1, 3, '2027-01-02 03:29:23.208823+00', '{}'),
	(2, 3, '2027-01-02 03:29:23.274173+00', '{2,3}');
INSERT INTO public.rejected_events (id, created_at, size, source, rule, reason, event_type, entity_id, event_id, occurred_at, data, meta) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 03:29:21.144411+00', 33, 'app', 'judged', '"data.level > 3" failed: cannot order text and a number; #number(x) reads a number from text', 'level.read', 'l1', 'e12', NULL, '{"level":"high"}', '{}');
INSERT INTO public.remembered_keys (id, newest_at, forget_at, source, rule, key, value) VALUES
	('4f71fa53-ba39-f43f-ea0c-ccdef55e8352', NULL, NULL, 'app', 'door', 'front', '"open"');
INSERT INTO public.seen_ids (id, seen_at, source_id) VALUES
	('6fe44bed-a21a-e765-fc1c-0401bb26bf7e', '2027-01-02 03:29:20.143624+00', 1),
	('acf475bd-b31a-32cf-e284-a5d1d09bde8b', '2027-01-02 03:29:20.143624+00', 1),
	('1715ddf3-e78c-b212-88dd-3ea2fe9c9434', '2027-01-02 03:29:20.143624+00', 1),
	('bbd61a93-d3f6-c1a2-3962-10bc26757a06', '2027-01-02 03:29:20.270309+00', 1),
	('53a1210a-4117-2390-e597-abfae9b30e07', '2027-01-02 03:29:21.144411+00', 1),
	('ab0c764f-cc68-b110-38ea-ecd0b857b7e1', '2027-01-02 03:29:21.144411+00', 1),
	('1271aa03-b117-d81c-9d75-8cb6867b7bb6', '2027-01-02 03:29:21.144411+00', 1),
	('27f9dc66-9a87-fc0b-461a-4d5915a5ad3d', '2027-01-02 03:29:21.144411+00', 1),
	('fd6a3938-5ada-0129-212f-eb36ec934451', '2027-01-02 03:29:21.144411+00', 1),
	('edba8528-0369-8479-9b80-c3529233a148', '2027-01-02 03:29:21.144411+00', 1),
	('20c7c0aa-53fe-7b69-113b-d3b4765634bc', '2027-01-02 03:29:21.144411+00', 1);
INSERT INTO public.sinks (id, name, paused, added_after, cursor, filter, filter_after, filter_node, holder, epoch) OVERRIDING SYSTEM VALUE VALUES
	(3, 'inbox', false, 0, 4, 'job.*,door.*', 0, '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', 1),
	(2, 'given-up', false, 0, 4, 'job.failed', 0, '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', 1),
	(1, 'owed', false, 0, 4, 'job.*', 0, '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', '5e2dd0ad-42ec-4d23-9306-8d92dbb74c32', 1);
INSERT INTO public.sources (id, name, dedupe_window) OVERRIDING SYSTEM VALUE VALUES
	(1, 'app', '168:00:00');
INSERT INTO public.tallies (counted, subject, detail, change) VALUES
	('deliveries', '3', '', 3),
	('deliveries', '1', '', 3),
	('deliveries', '2', '', 1),
	('pending_events', 'app', 'door', 1),
	('deliveries', '2', '', -1),
	('dead_letters', '2', '', 1),
	('pending_events', 'app', 'door', -1),
	('deliveries', '3', '', 1),
	('pending_events', 'app', 'merged', 1),
	('pending_events', 'app', 'digest', 1),
	('pending_events', 'app', 'doc.updated', 1),
	('pending_events', 'app', 'ordered', 1),
	('deliveries', '3', '', -1);
SELECT pg_catalog.setval('public.events_id_seq', 4, true);
SELECT pg_catalog.setval('public.policies_id_seq', 6, true);
SELECT pg_catalog.setval('public.pull_batches_id_seq', 2, true);
SELECT pg_catalog.setval('public.rejected_events_id_seq', 1, true);
SELECT pg_catalog.setval('public.replays_id_seq', 1, false);
SELECT pg_catalog.setval('public.sinks_id_seq', 3, true);
SELECT pg_catalog.setval('public.sources_id_seq', 1, true);
SELECT pg_catalog.setval('public.turns', 7, true);
