-- Parameters.
\pset tuples_only
\pset format unaligned
SET SESSION AUTHORIZATION regress_manager;

SELECT q('SELECT name FROM c_bpartner WHERE c_bpartner_id = $1 AND name LIKE $2', '[1001, "A%"]');
SELECT q('SELECT name FROM c_bpartner WHERE c_bpartner_id=? AND name LIKE ?||''%'' LIMIT?', '["1001", "A", 5]');
SELECT q('SELECT $1, $2, $3, $4, $5, $1 + 1', '[12345678901234567.89, 9007199254740993, true, null, "x"]');
SELECT q('SELECT count(*) FROM c_order WHERE dateordered >= ? AND dateordered < ?::date + ?', '["2024-01-01", "2024-01-01", 60]');

-- A number compared with text is taken as text.
SELECT q('SELECT count(*) FROM c_order WHERE documentno = ? OR documentno IN (?, ?)', '[1, 2, 3]');

-- Arrays and objects take the type that is asked for.
SELECT q('SELECT count(*) FROM c_order WHERE c_order_id = ANY(?)', '[[10001, "10002", null]]');
SELECT q('SELECT $1::text[], $1::jsonb, $2::jsonb -> ''a''', '[["a,b", "\"}"], {"a": 1}]');
SELECT q('SELECT * FROM unnest($1::int[])', '[[1, 2]]');
SELECT q('SELECT 1 FROM c_order WHERE ? = documentno OR c_order_id IN (?)', '[1, [10001]]');
SELECT q('SELECT $1 IS NULL', '[[1, 2]]');

-- A value is never SQL.
SELECT q('SELECT ?', '["''); DELETE FROM c_order; --"]');

-- A ? is a placeholder only outside quotes and comments, with params and no $n.
SELECT q($x$SELECT '?' AS "?", $$?$$, /* ? */ ? -- ?$x$, '[1]');
SELECT q($$SELECT '{"a": 1}'::jsonb ? 'a'$$);
SELECT q($$SELECT '{"a": 1}'::jsonb ? 'a'$$, '[]');
SELECT q($$SELECT '{"a": 1}'::jsonb ? $1$$, '["a"]');
SELECT q($$SELECT '{"a": 1}'::jsonb ?? ?, '{"a": 1}'::jsonb ??| ?$$, '["a", ["b"]]');

-- Positions are those of the caller's text.
SELECT q('SELECT ?, ''é'', ?, nme FROM c_bpartner', '[1, 2]');
SELECT q('SELECT ?, ?, ?', '[1, 2]');

-- The array may arrive as a string.
SELECT q('SELECT ?, ?', to_jsonb('[11, "a"]'::text));

SELECT q('SELECT $1');
SELECT q('SELECT 1 WHERE 1 = ?');
SELECT q('SELECT ''?''', '[1]');
SELECT q('SELECT $1', '{"a": 1}');
SELECT q('SELECT $1', '1');
SELECT q('SELECT 1 FROM c_order WHERE c_order_id = $1', '["ten"]');
