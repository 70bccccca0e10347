// "ai-gateway mcp" line by line: JSON-RPC's corners, cJSON's traps, and how the process ends.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { agent, running, SLOW, sql, until } from './harness.mjs';

const manager = agent('stdio_manager', 'Harbor Manager');
const META = 'io.modelcontextprotocol/';
const modern = { _meta: { [`${META}protocolVersion`]: '2026-07-28', [`${META}clientCapabilities`]: {} } };

const message = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const cancel = (requestId) => message(undefined, 'notifications/cancelled', { requestId });
const query = (id, text) => message(id, 'tools/call', { name: 'ai_secure_query', arguments: { sql: text } });
const textOf = (reply) => reply.result.content[0].text;
const rowsOf = (reply) => JSON.parse(textOf(reply)).rows;

// The arguments are sent as they are written. The id comes last, as the official clients put it.
const call = (args) =>
  `{"method":"tools/call","params":{"name":"ai_secure_query","arguments":${args}},"jsonrpc":"2.0","id":7}`;

const cancelled = (name) =>
  `EXISTS (SELECT FROM AIG_QueryAudit WHERE AIG_Agent = '${name}' AND AIG_ErrorMessage LIKE '%user request%')`;

// A version of null leaves out "initialize".
async function start(t, version = '2025-11-25', { env } = manager) {
  const child = spawn('ai-gateway', ['mcp'], { env });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const peer = {
    child,
    log: '',
    exited: once(child, 'close'),
    send: (...texts) =>
      texts.forEach((text) => child.stdin.write(Buffer.concat([Buffer.from(text), Buffer.from('\n')]))),
    line: async () => (await lines.next()).value,
    next: async () => JSON.parse(await peer.line()),
    ask: (text) => (peer.send(text), peer.next()),
  };
  child.stderr.on('data', (text) => (peer.log += text));
  t.after(() => child.kill('SIGKILL'));
  if (version !== null) peer.opening = await peer.ask(message(0, 'initialize', { protocolVersion: version }));
  return peer;
}

test('initialize repeats a version that it knows, and else offers its newest', async (t) => {
  for (const version of ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25']) {
    const { opening, ask } = await start(t, version);
    assert.equal(opening.result.protocolVersion, version);
    assert.deepEqual(Object.keys((await ask(query(1, 'SELECT 1'))).result), ['content', 'isError']);
  }
  for (const version of ['1999-01-01', '2026-07-28', 5])
    assert.equal((await start(t, version)).opening.result.protocolVersion, '2025-11-25');
});

test('before initialize there is only ping', async (t) => {
  const { ask } = await start(t, null);
  assert.deepEqual(await ask(message(1, 'ping')), { jsonrpc: '2.0', id: 1, result: {} });
  assert.match((await ask(query(2, 'SELECT 1'))).error.message, /send initialize first/);
});

test('a modern request stands alone', async (t) => {
  const { ask } = await start(t, null);
  for (const [method, params] of [
    ['server/discover'],
    ['tools/list'],
    ['prompts/list'],
    ['resources/list'],
    ['resources/templates/list'],
    ['resources/read', { uri: 'idempiere://table/C_Order' }],
  ]) {
    const { resultType, ttlMs, cacheScope, _meta } = (await ask(message(1, method, { ...params, ...modern }))).result;
    assert.deepEqual([resultType, ttlMs, cacheScope], ['complete', 0, 'private'], method);
    assert.equal(_meta[`${META}serverInfo`].name, 'ai_gateway');
  }
  const { result } = await ask(message(1, 'tools/call', { name: 'ai_secure_query', ...modern }));
  assert.deepEqual([result.resultType, result.isError], ['complete', true]);

  const errorOf = async (method, params) => (await ask(message(1, method, params))).error;
  assert.equal((await errorOf('tools/list')).code, -32602);
  assert.equal((await errorOf('server/discover')).code, -32602);
  assert.equal((await errorOf('tools/list', { _meta: { [`${META}protocolVersion`]: '2026-07-28' } })).code, -32602);
  assert.equal((await errorOf('ping', modern)).code, -32601);
  const future = await errorOf('tools/list', { _meta: { ...modern._meta, [`${META}protocolVersion`]: '2099-01-01' } });
  assert.deepEqual(
    [future.code, future.data.requested, future.data.supported[0]],
    [-32022, '2099-01-01', '2026-07-28'],
  );
});

test('a missing resource has the code of its era, and a cursor must be ours', async (t) => {
  const { ask } = await start(t);
  const uri = 'idempiere://table/Nope';
  const { error } = await ask(message(1, 'resources/read', { uri }));
  assert.deepEqual([error.code, error.data], [-32002, { uri }]);
  assert.equal((await ask(message(1, 'resources/read', { uri, ...modern }))).error.code, -32602);

  const page = async (cursor) => (await ask(message(1, 'resources/list', { cursor }))).result.resources;
  assert.deepEqual(await page('3'), (await page(null)).slice(3));
  for (const method of ['resources/list', 'tools/list', 'prompts/list', 'resources/templates/list'])
    for (const cursor of ['', '-1', 'x', 3, '99999999999'])
      assert.equal((await ask(message(1, method, { cursor }))).error?.code, -32602, `${method} ${cursor}`);
});

test('an id comes back as it was', async (t) => {
  const { send, line } = await start(t);
  for (const id of ['0', '-1', '3000000000', '1000000000000000', '9007199254740991', '""', '"7"', '"é\\n\\""']) {
    send(`{"jsonrpc":"2.0","id":${id},"method":"ping"}`);
    assert.equal(await line(), `{"jsonrpc":"2.0","id":${id},"result":{}}`);
  }
});

test('what is no request is refused, with its id if that can be read', async (t) => {
  const { ask } = await start(t);
  const withId = (id) => `{"jsonrpc":"2.0","id":${id},"method":"ping"}`;
  for (const [text, code, id] of [
    ...['{', 'ping', '{} junk', '[1,]', '"', '}}', '\0'].map((text) => [text, -32700]),
    ...['{}', '1', 'null', '"ping"', '[]', `[${withId(1)}]`].map((text) => [text, -32600]),
    ...['null', '1.5', 'true', '{}', '9007199254740993', '1e999'].map((id) => [withId(id), -32600]),
    ['{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}', -32700],
    ['{"jsonrpc":"2.0","id":1,"result":{"a":1,"a":2}}', -32700],
    ['{"jsonrpc":"1.0","id":1,"method":"ping"}', -32600, 1],
    ['{"jsonrpc":"2.0","id":1,"METHOD":"ping"}', -32600, 1],
    [message(1, 5), -32600, 1],
    [message(1, 'ping', []), -32600, 1],
    [message(1, 'nope'), -32601, 1],
    [message(1, 'tools/nope'), -32601, 1],
    [message(1, 'tools/call'), -32602, 1],
    [message(1, 'tools/call', { name: 'create_agent' }), -32602, 1],
    [message(1, 'resources/read', { uri: 1 }), -32602, 1],
  ]) {
    const reply = await ask(text);
    assert.deepEqual([reply.error?.code, reply.id], [code, id], text);
  }
});

test('notifications, responses and blank lines get no answer, and run nothing', async (t) => {
  const { send, ask } = await start(t);
  send('', ' \r', '{"jsonrpc":"2.0","id":1,"result":{}}', message(undefined, 'nope'), cancel(99), cancel(), cancel({}));
  send(query(undefined, "SELECT 'unasked'"));
  assert.equal((await ask(`${query(2, 'SELECT 1')}\r`)).id, 2);
  assert.equal(sql("SELECT count(*) FROM AIG_QueryAudit WHERE AIG_QuerySQL LIKE '%unasked%'"), '0');
});

test('2025-03-26 has batches, each call with its own arguments', async (t) => {
  const { send, ask } = await start(t, '2025-03-26');
  send(`[${cancel(99)}]`);
  const replies = await ask(`[${query('a', 'SELECT 1')},${cancel(99)},5,${query('b', 'SELECT 2')}]`);
  assert.deepEqual(
    replies.map((reply) => [reply.id, reply.error?.code ?? rowsOf(reply)]),
    [
      ['a', [[1]]],
      [undefined, -32600],
      ['b', [[2]]],
    ],
  );
  for (const size of [0, 21]) assert.equal((await ask(`[${Array(size).fill(message(1, 'ping'))}]`)).error.code, -32600);
});

test('numbers keep every digit, there and back', async (t) => {
  const { ask } = await start(t);
  const numbers = '9007199254740993,12345678901234567.89,100.10,0.30000000000000004,1000000000000000';
  const reply = await ask(call(`{"sql":"SELECT $1, $2, $3, $4, $5","params":[${numbers}]}`));
  assert.ok(textOf(reply).includes(`[[${numbers}]]`), textOf(reply));
  assert.deepEqual(rowsOf(await ask(call('{"sql":"SELECT $1 = 10::numeric ^ 999","params":[1e999]}'))), [[true]]);
});

test('what cJSON would misread is refused under its id, and runs nothing', async (t) => {
  const { ask } = await start(t);
  const calls = () => sql(`SELECT count(*) FROM AIG_QueryAudit WHERE AIG_Agent = '${manager.name}'`);
  const withBytes = (bytes) => Buffer.from(call(`{"sql":"SELECT 'a${bytes}b'"}`), 'latin1');
  const before = calls();

  for (const [text, problem] of [
    [call('{"sql":"SELECT 1\\u0000 WHERE false"}'), /u0000/],
    [call('{"sql":"SELECT 1\\\\\\u0000"}'), /u0000/],
    [call('{"sql":"SELECT 1\\uZZZZ \\"}]"}'), /malformed/],
    [call('{"sql":"SELECT \\ud83d"}'), /not JSON/],
    [call('{"sql":"SELECT 1","sql":"SELECT 2"}'), /same key twice/],
    [call('{"sql":"SELECT 1","\\u0073ql":"SELECT 2"}'), /same key twice/],
    [call('{"sql":"SELECT 1"},"name":"ai_whoami"'), /same key twice/],
    [call(`${'['.repeat(200)}${']'.repeat(200)}`), /nested/],
    [call(`${'['.repeat(100000)}${']'.repeat(100000)}`), /not JSON/],
    [call(`{"sql":"${'x'.repeat(3 << 20)}"}`), /longer than 1 MiB/],
    ...['\0', '\xff', '\xc3', '\xc0\x80', '\xed\xa0\x80', '\xf4\x90\x80\x80'].map((bad) => [withBytes(bad), /UTF-8/]),
  ]) {
    const { id, error } = await ask(text);
    assert.deepEqual([id, error?.code], [7, -32700], String(text).slice(0, 120));
    assert.match(error.message, problem);
  }
  assert.equal(calls(), before);
  assert.deepEqual(rowsOf(await ask(call(`{"sql":"SELECT '\\\\u0000 \\ud83d\\ude00'"}`))), [['\\u0000 😀']]);
});

test('what only PostgreSQL cannot read is a tool error with a hint', async (t) => {
  const { ask } = await start(t);
  for (const rest of ['"purpose":"a\tb"', '"max_rows":01', '"max_rows":1.', '"params":[1e9999999]']) {
    const { error } = JSON.parse(textOf(await ask(call(`{"sql":"SELECT 1",${rest}}`))));
    assert.match(error.code, /^22/);
    assert.match(error.hint ?? '', /strict JSON/, rest);
  }
});

test('a message may have 1 MiB exactly', async (t) => {
  const { ask } = await start(t);
  assert.deepEqual((await ask(message(1, 'ping').padEnd(1 << 20))).result, {});
  assert.match((await ask(message(1, 'ping').padEnd((1 << 20) + 1))).error.message, /longer than/);
});

test('a cancelled request gets no answer, and one that was waiting never runs', async (t) => {
  const own = agent('stdio_cancel', 'Harbor Manager');
  const { send, ask, next } = await start(t, undefined, own);
  send(query(1, SLOW), query(2, "SELECT 'waiting'"), query('2', 'SELECT 3'), cancel(2));
  await until(running(own.name));
  assert.equal((await ask(message(4, 'ping'))).id, 4);
  send(cancel(1));
  assert.equal((await next()).id, '2');
  await until(cancelled(own.name));
  assert.equal(sql("SELECT count(*) FROM AIG_QueryAudit WHERE AIG_QuerySQL = 'SELECT ''waiting'''"), '0');
});

test('256 requests can wait, and are answered in order', async (t) => {
  const { send, next } = await start(t);
  send(query('slow', SLOW), ...Array.from({ length: 256 }, (_, id) => query(id, `SELECT ${id}`)));
  const { id, error } = await next();
  assert.deepEqual([id, error.code], [255, -32603]);
  send(cancel('slow'));
  for (let id = 0; id < 255; id++) assert.deepEqual(rowsOf(await next()), [[id]]);
});

test('a script that closes stdin gets its answers, however slow', async (t) => {
  const own = agent('stdio_script', 'Harbor Manager', { timeout: "'1500 ms'" });
  const { child, next, exited } = await start(t, undefined, own);
  child.stdin.end(`${query(1, SLOW)}\n${query(2, 'SELECT 2')}`);
  assert.equal(JSON.parse(textOf(await next())).error.code, '57014');
  assert.deepEqual(rowsOf(await next()), [[2]]);
  assert.deepEqual(await exited, [0, null]);
});

for (const [way, leave] of Object.entries({
  sigterm: (child) => child.kill('SIGTERM'),
  sigint: (child) => child.kill('SIGINT'),
  eof_then_sigterm: (child) => child.stdin.end(() => child.kill('SIGTERM')),
  closed_pipes: (child) => [child.stdout, child.stdin].forEach((pipe) => pipe.destroy()),
})) {
  test(`a client that leaves by ${way} takes its query with it`, async (t) => {
    const own = agent(`stdio_${way}`, 'Harbor Manager');
    const peer = await start(t, undefined, own);
    peer.send(query(1, SLOW), query(2, SLOW));
    await until(running(own.name));
    leave(peer.child);
    assert.deepEqual(await peer.exited, [0, null]);
    assert.equal(sql(`SELECT ${running(own.name)}`), 'f');
    assert.equal(peer.log, '');
    await until(cancelled(own.name));
  });
}

test('a signal ends an idle process', async (t) => {
  const { child, exited } = await start(t);
  child.kill('SIGTERM');
  assert.deepEqual(await exited, [0, null]);
});
