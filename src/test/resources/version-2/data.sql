-- pg_dump of what release 0.2.0 stored when it ran lull.yaml, with both receivers answering 500.
-- The window of d2 was moved to quarantined_windows in SQL.
INSERT INTO public.activity (at, source, rule, received, released, rejected) VALUES
	('2027-01-02 15:07:41.572864+00', 'app', 'notes', 2, 1, 0),
	('2027-01-02 15:07:41.572864+00', 'app', 'door', 2, 1, 0),
	('2027-01-02 15:07:41.572864+00', 'app', '', 3, 3, 0),
	('2027-01-02 15:07:41.572864+00', 'app', 'judged', 1, 0, 1),
	('2027-01-02 15:07:41.572864+00', 'app', 'ordered', 1, 0, 0),
	('2027-01-02 15:07:41.572864+00', 'app', 'digest', 2, 0, 0),
	('2027-01-02 15:07:41.572864+00', 'app', 'merged', 2, 0, 0),
	('2027-01-02 15:07:41.572864+00', 'polled', '', 2, 2, 0),
	('2027-01-02 15:07:41.572864+00', 'app', 'doc.updated', 3, 0, 0);
INSERT INTO public.dead_letters (sink_id, event, attempts, last_error, died_at) VALUES
	(2, 5, 1, 'HTTP 500', '2027-01-02 15:07:40.683367+00');
INSERT INTO public.deliveries (event, sink_id, attempts, lane, due_at, not_before, failing_since, requeued_at, last_error, flow, size, list_limit) VALUES
	(5, 3, 0, -2704138934601647703, NULL, NULL, NULL, NULL, NULL, 1, 23, NULL),
	(4, 1, 0, -6995810534732402301, NULL, NULL, NULL, NULL, NULL, 1, 41, NULL),
	(5, 1, 0, -6995810534732402301, NULL, NULL, NULL, NULL, NULL, 1, 23, NULL),
	(6, 3, 0, 7818981405050336775, '2027-01-02 15:07:40.911753+00', NULL, NULL, NULL, NULL, 1, 37, NULL),
	(4, 3, 0, -2704138934601647703, '2027-01-02 15:07:41.175357+00', NULL, NULL, NULL, NULL, 1, 41, NULL),
	(3, 1, 2, -6995810534732402301, '2027-01-02 15:07:43.748869+00', '2027-01-02 15:07:41.720869+00', '2027-01-02 15:07:40.688746+00', NULL, 'HTTP 500', 0, 24, 1);
INSERT INTO public.delivery_history (bucket, at, sink_id, outcome, events) VALUES
	(0, '2027-01-02 15:07:40.683367+00', 2, 'dead', '{5}'),
	(0, '2027-01-02 15:07:41.175357+00', 3, 'delivered', '{3}'),
	(0, '2027-01-02 15:07:41.344407+00', 4, 'delivered', '{7}');
INSERT INTO public.events (id, created_at, lane, source_id, size, source, event_type, entity_id, event_id, occurred_at, data, meta, rule, closed_by, window_id, window_count, opened_at, merged) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 15:07:39.934741+00', NULL, 2, 10, 'polled', 'number', NULL, '1', NULL, '1', '{}', NULL, NULL, NULL, NULL, NULL, NULL),
	(2, '2027-01-02 15:07:39.934741+00', NULL, 2, 10, 'polled', 'number', NULL, '2', NULL, '2', '{}', NULL, NULL, NULL, NULL, NULL, NULL),
	(3, '2027-01-02 15:07:40.605046+00', 62657710991904150, 1, 24, 'app', 'job.started', 'j1', 'e1', NULL, '{"n":1}', '{}', NULL, NULL, NULL, NULL, NULL, NULL),
	(4, '2027-01-02 15:07:40.605046+00', 62657710991904150, 1, 41, 'app', 'job.step', 'j1', 'e2', NULL, '{"n":2.50,"text":"é\u0000"}', '{}', NULL, NULL, NULL, NULL, NULL, NULL),
	(5, '2027-01-02 15:07:40.605046+00', 62657710991904150, 1, 23, 'app', 'job.failed', 'j1', 'e3', NULL, '{"n":3}', '{}', NULL, NULL, NULL, NULL, NULL, NULL),
	(6, '2027-01-02 15:07:40.910043+00', -5321857257779527112, 1, 37, 'app', 'door.changed', 'front', 'e4', NULL, '{"state":"open"}', '{}', 'door', 'hand', '4f71fa53-ba39-f43f-f39c-92a66fbd550d', 1, '2027-01-02 15:07:40.627189+00', NULL),
	(7, '2027-01-02 15:07:41.313552+00', 1662404774123349293, 1, 154, 'app', 'note.edited', 'n1', 'e15', NULL, '{"rev":2}', '{"coalesced":true,"coalesced_count":2,"first_seen_at":"2027-01-02T15:07:41.246383Z","last_seen_at":"2027-01-02T15:07:41.265864Z"}', 'notes', 'hand', '8e6a0ee7-d1e4-c0a1-93c5-ef77d64ed082', 2, '2027-01-02 15:07:41.246383+00', NULL);
INSERT INTO public.failed_attempts (event, at, sink_id, millis, status, reason, answer) VALUES
	(3, '2027-01-02 15:07:40.633744+00', 1, 32, 500, 'HTTP 500', ''),
	(5, '2027-01-02 15:07:40.634844+00', 2, 29, 500, 'HTTP 500', ''),
	(3, '2027-01-02 15:07:41.71681+00', 1, 2, 500, 'HTTP 500', '');
INSERT INTO public.fates (at, count, fate, source, rule, entity_id, window_id, opened_at) VALUES
	('2027-01-02 15:07:41.209477+00', 1, 'repeat', 'app', 'door', 'front', NULL, NULL);
INSERT INTO public.fetchers (id, source, public_id, session, node, type, settings, origin, cursor, resets, polls_asked, polls_served, state, next_at, pause_millis, last_success_at, failing_since, error, advice) OVERRIDING SYSTEM VALUE VALUES
	(1, 'polled', '6a8cff3d-e88d-409b-a459-10ad0300b5eb', 1, '1d030b8c-46d9-4fab-9040-43383bd19185', 'http_poll', '94b574aa-53c9-0aba-cc3a-7f168a6d7c70', '7345d762-8cec-88ed-974e-e5aa83c7fa87', '{"query":"3a27427b-3002-a5a9-42ab-91140fba4a0d","value":2,"start":null,"next":"","page":1,"day":1,"whole_at":1798902459,"whole":true}', 0, 0, 0, 'polling', '2027-01-02 16:07:39.929588+00', 3600000, '2027-01-02 15:07:39.92959+00', NULL, NULL, NULL);
INSERT INTO public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) VALUES
	(1, '1', 'schema', 'SQL', 'V1__schema.sql', 1868104518, 'postgres', '2027-01-02 15:07:36.760675', 452, true),
	(2, '2', 'history and fetching', 'SQL', 'V2__history_and_fetching.sql', -1833074907, 'postgres', '2027-01-02 15:07:36.760675', 313, true);
INSERT INTO public.gateway (only_row, downtime_micros, trimmed_through, era, erasures, history_after, set_back_after, summarized_below) VALUES
	(true, 0, 0, 1, 0, 0, '{}', 0);
INSERT INTO public.leases (job, holder, epoch) VALUES
	('promoter', '1d030b8c-46d9-4fab-9040-43383bd19185', 1),
	('source polled', NULL, 1),
	('sink given-up', NULL, 1),
	('sink inbox', NULL, 1),
	('sink owed', NULL, 1),
	('sink taken', NULL, 1);
INSERT INTO public.nodes (id, seen_at, alive_until, host, configuration, started_at) VALUES
	('1d030b8c-46d9-4fab-9040-43383bd19185', '2027-01-02 15:07:41.824881+00', '2027-01-02 15:07:41.824881+00', 'vm (pid 19564)', '{"sinks.given-up":"38a28c","sinks.inbox":"2a2192","sinks.owed":"516207","sinks.taken":"c7b546","sources.app":"94e26b","sources.polled":"a28799"}', '2027-01-02 15:07:39.346991+00');
INSERT INTO public.pending_events (id, count, first_seen_at, last_seen_at, flush_at, wake_at, quiet_at, held_since, policy_id, size, source, rule, strategy, key, cap_at, value_before, value, newest_at, forget_at, event_type, entity_id, event_id, occurred_at, data, meta, serial, pauses) VALUES
	('d8e8099a-4007-eec9-27ec-798b9cdb6704', 2, '2027-01-02 15:07:40.92896+00', '2027-01-02 15:07:40.944266+00', '2027-01-02 16:07:40.944266+00', '2027-01-02 16:07:40.92896+00', '2027-01-02 16:07:40.944266+00', '2027-01-02 15:07:40.944266+00', 1, 26, 'app', 'doc.updated', 'debounce', 'doc.updated:d1', '2027-01-03 01:07:40.92896+00', NULL, NULL, NULL, NULL, 'doc.updated', 'd1', 'e6', NULL, '{"rev":2}', '{}', 1842076119991255709, false),
	('1627096d-69d2-fd12-10c9-1b214f7c1578', 2, '2027-01-02 15:07:40.968212+00', '2027-01-02 15:07:40.991163+00', '2027-01-02 16:07:40.991163+00', '2027-01-02 16:07:40.968212+00', '2027-01-02 16:07:40.991163+00', '2027-01-02 15:07:40.991163+00', 2, 161, 'app', 'merged', 'debounce', 'profile.updated:p1', '2027-01-03 01:07:40.968212+00', NULL, NULL, NULL, NULL, 'profile.updated', 'p1', 'e8', NULL, '{"city":"Oslo"}', '{}', 1842076120031449849, false),
	('0dd25600-b709-f70d-e85f-725a873caa4c', 2, '2027-01-02 15:07:41.010356+00', '2027-01-02 15:07:41.023833+00', '2027-01-02 16:07:41.010356+00', '2027-01-02 16:07:41.010356+00', '2027-01-02 16:07:41.010356+00', '2027-01-02 15:07:41.023833+00', 3, 405, 'app', 'digest', 'batch', 'comment.added:c1', NULL, NULL, NULL, NULL, NULL, 'comment.added', 'c1', 'e10', NULL, '{"text":"two"}', '{}', 1842076120074604994, false),
	('d2aa0a68-ad37-b4fd-824e-8e455ef64022', 1, '2027-01-02 15:07:41.036642+00', '2027-01-02 15:07:41.036642+00', '2027-01-02 16:07:41.044501+00', '2027-01-02 16:07:41.044501+00', '2027-01-02 16:07:41.036642+00', '2027-01-02 15:07:41.044501+00', 4, 29, 'app', 'ordered', 'debounce', 'order.updated:o1', '2027-01-03 01:07:41.036642+00', NULL, NULL, '2027-01-02 15:07:41.036642+00', NULL, 'order.updated', 'o1', 'e11', '2027-01-02 15:07:41.036642+00', '{"rev":2}', '{}', 1842076120109569415, true);
INSERT INTO public.pending_parts (window_id, "position", seen_at, data, item, unique_value) VALUES
	('1627096d-69d2-fd12-0959-4559e0c84781', 1, '2027-01-02 15:07:40.968212+00', '{"name":"Ada"}', NULL, NULL),
	('1627096d-69d2-fd12-0959-4559e0c84781', 2, '2027-01-02 15:07:40.991163+00', '{"city":"Oslo"}', NULL, NULL),
	('0dd25600-b709-f70d-f1cf-2c22357a7b8e', 1, '2027-01-02 15:07:41.010356+00', '{"text":"one"}', '{"event_id":"e9","event_type":"comment.added","entity_id":"c1","occurred_at":null,"seen_at":"2027-01-02T15:07:41.010356Z"}', NULL),
	('0dd25600-b709-f70d-f1cf-2c22357a7b8e', 2, '2027-01-02 15:07:41.023833+00', '{"text":"two"}', '{"event_id":"e10","event_type":"comment.added","entity_id":"c1","occurred_at":null,"seen_at":"2027-01-02T15:07:41.023833Z"}', NULL);
INSERT INTO public.policies (id, hash, settings) OVERRIDING SYSTEM VALUE VALUES
	(1, '3b386e3c-176d-f394-2fe3-495db147da71', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}'),
	(2, '711998c2-2b47-6f09-9e09-52d864baf359', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"merge","time":"processing","max_count":null,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}'),
	(3, '7554d263-4e02-a3e4-f78c-28483be78988', '{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"collect","time":"processing","max_count":1000,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}'),
	(4, '4ef3c42b-a25f-9686-6cbe-aa2d9c3ca92a', '{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"event","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}'),
	(5, 'fd276e80-58aa-1333-3746-b7d24fb5398b', '{"strategy":"debounce","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":"entity_id","value":"data.state","flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}'),
	(6, 'a67ded30-f7d1-c399-20c8-329a1624350d', '{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}');
INSERT INTO public.pull_batches (id, sink_id, created_at, events) OVERRIDING SYSTEM VALUE VALUES
	(1, 3, '2027-01-02 15:07:41.152205+00', '{}'),
	(2, 3, '2027-01-02 15:07:41.200412+00', '{4,5}'),
	(3, 4, '2027-01-02 15:07:41.332529+00', '{}');
INSERT INTO public.quarantined_windows (window_id, quarantined_at, reason, id, count, first_seen_at, last_seen_at, flush_at, wake_at, quiet_at, held_since, policy_id, size, source, rule, strategy, key, cap_at, value_before, value, newest_at, forget_at, event_type, entity_id, event_id, occurred_at, data, meta, serial, pauses) VALUES
	('f802916f-8729-8b55-74ea-8028c0eeba1c', '2027-01-02 15:07:41.891063+00', 'out of memory', 'f802916f-8729-8b55-6d7a-de5007d4b1d0', 1, '2027-01-02 15:07:41.353602+00', '2027-01-02 15:07:41.353602+00', '2027-01-02 16:07:41.353602+00', '2027-01-02 16:07:41.353602+00', '2027-01-02 16:07:41.353602+00', '2027-01-02 15:07:41.353602+00', 1, 27, 'app', 'doc.updated', 'debounce', 'doc.updated:d2', '2027-01-03 01:07:41.353602+00', NULL, NULL, NULL, NULL, 'doc.updated', 'd2', 'e16', NULL, '{"rev":1}', '{}', 1842076120426089420, false);
INSERT INTO public.refused_requests (id, at, source, method, status, reason, body) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 15:07:41.740127+00', 'app', 'POST', 400, 'invalid JSON at line 1, column 2: Unexpected character (''b'' (code 98)): was expecting double-quote to start property name', '{broken');
INSERT INTO public.rejected_events (id, created_at, size, source, rule, reason, event_type, entity_id, event_id, occurred_at, data, meta) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 15:07:41.058794+00', 33, 'app', 'judged', '"data.level > 3" failed: cannot order text and a number; #number(x) reads a number from text', 'level.read', 'l1', 'e12', NULL, '{"level":"high"}', '{}');
INSERT INTO public.remembered_keys (id, newest_at, forget_at, source, rule, key, value) VALUES
	('4f71fa53-ba39-f43f-ea0c-ccdef55e8352', NULL, NULL, 'app', 'door', 'front', '"open"');
INSERT INTO public.seen_ids (id, seen_at, source_id, plain_id, outcome, rule, window_id, resent) VALUES
	('37bc73e9-7bd7-a510-337e-b383763a70a8', '2027-01-02 15:07:39.88312+00', 2, NULL, 'passed', NULL, NULL, 0),
	('4aabf11e-5a25-e0b7-e555-e7d9aad27eaa', '2027-01-02 15:07:39.88312+00', 2, NULL, 'passed', NULL, NULL, 0),
	('1715ddf3-e78c-b212-88dd-3ea2fe9c9434', '2027-01-02 15:07:40.59305+00', 1, NULL, 'passed', NULL, NULL, 0),
	('6fe44bed-a21a-e765-fc1c-0401bb26bf7e', '2027-01-02 15:07:40.59305+00', 1, NULL, 'passed', NULL, NULL, 0),
	('acf475bd-b31a-32cf-e284-a5d1d09bde8b', '2027-01-02 15:07:40.59305+00', 1, NULL, 'passed', NULL, NULL, 0),
	('bbd61a93-d3f6-c1a2-3962-10bc26757a06', '2027-01-02 15:07:40.627189+00', 1, NULL, 'held', NULL, '4f71fa53-ba39-f43f-f39c-92a66fbd550d', 0),
	('ab0c764f-cc68-b110-38ea-ecd0b857b7e1', '2027-01-02 15:07:40.92896+00', 1, NULL, 'held', NULL, 'd8e8099a-4007-eec9-3e7c-27f331946599', 0),
	('53a1210a-4117-2390-e597-abfae9b30e07', '2027-01-02 15:07:40.944266+00', 1, NULL, 'held', NULL, 'd8e8099a-4007-eec9-3e7c-27f331946599', 0),
	('1271aa03-b117-d81c-9d75-8cb6867b7bb6', '2027-01-02 15:07:40.968212+00', 1, NULL, 'held', NULL, '1627096d-69d2-fd12-0959-4559e0c84781', 0),
	('fd6a3938-5ada-0129-212f-eb36ec934451', '2027-01-02 15:07:40.991163+00', 1, NULL, 'held', NULL, '1627096d-69d2-fd12-0959-4559e0c84781', 0),
	('20c7c0aa-53fe-7b69-113b-d3b4765634bc', '2027-01-02 15:07:41.010356+00', 1, NULL, 'held', NULL, '0dd25600-b709-f70d-f1cf-2c22357a7b8e', 0),
	('27f9dc66-9a87-fc0b-461a-4d5915a5ad3d', '2027-01-02 15:07:41.023833+00', 1, NULL, 'held', NULL, '0dd25600-b709-f70d-f1cf-2c22357a7b8e', 0),
	('edba8528-0369-8479-9b80-c3529233a148', '2027-01-02 15:07:41.044501+00', 1, NULL, 'held', NULL, 'd2aa0a68-ad37-b4fd-9bde-d03deaaa15a5', 0),
	('c4d2f01b-c846-d020-1254-7e478fde171f', '2027-01-02 15:07:41.209477+00', 1, NULL, 'repeat', 'door', NULL, 0),
	('452889b6-de5b-f4e0-672b-8017e223d7c2', '2027-01-02 15:07:41.246383+00', 1, NULL, 'held', NULL, '8e6a0ee7-d1e4-c0a1-93c5-ef77d64ed082', 0),
	('9eb4ded7-c5bb-ef78-bae2-14ec83ddfbab', '2027-01-02 15:07:41.265864+00', 1, NULL, 'held', NULL, '8e6a0ee7-d1e4-c0a1-93c5-ef77d64ed082', 0),
	('3c46b8f9-3166-701c-35b2-c81bc9b0459c', '2027-01-02 15:07:41.353602+00', 1, NULL, 'held', NULL, 'f802916f-8729-8b55-74ea-8028c0eeba1c', 0);
INSERT INTO public.sink_filters (id, sink_id, node, after, through, filter) OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '1d030b8c-46d9-4fab-9040-43383bd19185', 0, NULL, '{"match":["job.*"],"sources":[],"rules":[],"when":null}'),
	(2, 2, '1d030b8c-46d9-4fab-9040-43383bd19185', 0, NULL, '{"match":["job.failed"],"sources":[],"rules":[],"when":null}'),
	(3, 3, '1d030b8c-46d9-4fab-9040-43383bd19185', 0, NULL, '{"match":["job.*","door.*"],"sources":[],"rules":[],"when":null}'),
	(4, 4, '1d030b8c-46d9-4fab-9040-43383bd19185', 0, NULL, '{"match":["note.*"],"sources":[],"rules":[],"when":null}');
INSERT INTO public.sinks (id, name, paused, added_after, cursor, filter, version, clock, failing_since) OVERRIDING SYSTEM VALUE VALUES
	(4, 'taken', false, 0, 7, 'note.*', 1, '2027-01-02 15:07:41.344407+00', NULL),
	(1, 'owed', false, 0, 7, 'job.*', 2, '2027-01-02 15:07:41.720869+00', '2027-01-02 15:07:40.680652+00'),
	(3, 'inbox', false, 0, 6, 'job.*,door.*', 1, '2027-01-02 15:07:41.196606+00', NULL),
	(2, 'given-up', false, 0, 6, 'job.failed', 2, '2027-01-02 15:07:40.683367+00', '2027-01-02 15:07:40.676552+00');
INSERT INTO public.snapshots (fetcher_id, key, entity, value) VALUES
	(1, 'item:8c20251e-5c5f-1fe7-7cd4-4013932d7fa7', NULL, '{"day":0}'),
	(1, 'item:9f7d26a7-7365-e2c0-3c01-68c2fd3de662', NULL, '{"day":0}'),
	(1, 'page:0', NULL, '{"asked":"714ed5c4-9b1a-22ae-02dd-f3ba959c0642","etag":null,"modified":null,"value":2,"next":""}');
INSERT INTO public.sources (id, name, dedupe_window, rules, rules_node, edited_at, edited_until) OVERRIDING SYSTEM VALUE VALUES
	(1, 'app', '168:00:00', '[{"rule":{"match":"doc.updated","strategy":"debounce","window":"1h"},"policy":{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"merged","match":"profile.*","strategy":"debounce","window":"1h","aggregation":"merge"},"policy":{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"merge","time":"processing","max_count":null,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"digest","match":"comment.*","strategy":"batch","window":"1h","aggregation":"collect"},"policy":{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"collect","time":"processing","max_count":1000,"max_size":26214400,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"ordered","match":"order.*","strategy":"debounce","window":"1h","time":"event"},"policy":{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"event","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"door","match":"door.*","strategy":"debounce","window":"1h","key":"entity_id","value":"data.state"},"policy":{"strategy":"debounce","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":"entity_id","value":"data.state","flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"judged","match":"level.*","when":"data.level > 3","strategy":"batch","window":"1h"},"policy":{"strategy":"batch","window":"PT1H","max_wait":null,"emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}},{"rule":{"name":"notes","match":"note.*","strategy":"debounce","window":"1h"},"policy":{"strategy":"debounce","window":"PT1H","max_wait":"PT10H","emit":"last","aggregation":"latest","time":"processing","max_count":null,"max_size":null,"forget_after":null,"initial":null,"key":null,"value":null,"flush_when":null,"window_from_event":null,"schedule":null,"timezone":null,"unique_by":null}}]', '1d030b8c-46d9-4fab-9040-43383bd19185', '2027-01-02 15:07:39.511323+00', NULL),
	(2, 'polled', '168:00:00', '[]', '1d030b8c-46d9-4fab-9040-43383bd19185', '2027-01-02 15:07:39.511411+00', NULL);
INSERT INTO public.tallies (counted, subject, detail, change) VALUES
	('deliveries', '3', '', 3),
	('deliveries', '2', '', 1),
	('deliveries', '1', '', 3),
	('pending_events', 'app', 'door', 1),
	('dead_letters', '2', '', 1),
	('deliveries', '2', '', -1),
	('pending_events', 'app', 'door', -1),
	('deliveries', '3', '', 1),
	('pending_events', 'app', 'doc.updated', 1),
	('pending_events', 'app', 'merged', 1),
	('pending_events', 'app', 'digest', 1),
	('pending_events', 'app', 'ordered', 1),
	('deliveries', '3', '', -1),
	('pending_events', 'app', 'notes', 1),
	('pending_events', 'app', 'notes', -1),
	('deliveries', '4', '', 1),
	('deliveries', '4', '', -1),
	('pending_events', 'app', 'doc.updated', 1),
	('pending_events', 'app', 'doc.updated', -1);
SELECT pg_catalog.setval('public.events_id_seq', 7, true);
SELECT pg_catalog.setval('public.fetchers_id_seq', 1, true);
SELECT pg_catalog.setval('public.policies_id_seq', 6, true);
SELECT pg_catalog.setval('public.pull_batches_id_seq', 3, true);
SELECT pg_catalog.setval('public.refused_requests_id_seq', 1, true);
SELECT pg_catalog.setval('public.rejected_events_id_seq', 1, true);
SELECT pg_catalog.setval('public.replays_id_seq', 1, false);
SELECT pg_catalog.setval('public.sink_filters_id_seq', 4, true);
SELECT pg_catalog.setval('public.sinks_id_seq', 4, true);
SELECT pg_catalog.setval('public.sources_id_seq', 2, true);
