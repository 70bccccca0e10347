// How "ai-gateway serve" bears too much, too slow, a database that is away, and SIGTERM.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent } from 'node:http';
import { after, describe, test } from 'node:test';
import { agent, pgCtl, serve, sql, until } from './harness.mjs';
import { connect, isRunning, query, refused, send, serveFor, startSlowQuery, succeeded } from './http_client.mjs';

const MIB = 1024 * 1024;
const DOCUMENT = 'GET /api/ai/openapi.json HTTP/1.1\r\nHost: localhost\r\n';
const POST = 'POST /api/ai/query HTTP/1.1\r\nHost: localhost\r\n';
const as = agent('limits_north', 'North Sales');
const server = await serve();
after(() => server.stop());

// Holds calls up without using the processor: they wait for a lock until release().
async function lock(t, table) {
  const holder = spawn('psql', ['-XqAt'], { stdio: ['pipe', 'pipe', 'inherit'] });
  holder.stdin.write(`BEGIN; LOCK adempiere.${table}; SELECT 1;\n`);
  await once(holder.stdout, 'data');
  const release = () => holder.stdin.end();
  t.after(release);
  return release;
}

test('a body may have 1 MiB', async () => {
  const padded = (length) => ({ as, body: '{"sql": "SELECT 1"}'.padEnd(length) });
  const chunked = { headers: { 'Transfer-Encoding': 'chunked' } };
  succeeded(await send(server, 'POST /api/ai/query', padded(MIB)));
  succeeded(await send(server, 'POST /api/ai/query', { ...padded(MIB), ...chunked }));
  refused(await send(server, 'POST /api/ai/query', { ...padded(MIB + 1), ...chunked }), 413, /1 MiB/);
  refused(await send(server, 'POST /mcp', { ...padded(3 * MIB), ...chunked }), 413, /1 MiB/);
});

test('a body that is announced as too long is refused unread', { timeout: 20000 }, async () => {
  const { socket, closed } = await connect(server);
  socket.write(`${POST}Content-Length: ${MIB + 1}\r\n\r\n`);
  assert.match(await closed, /^HTTP\/1.1 413 /);
});

// The status that a client gets which reads only once it has sent everything, as Python's and Java's do.
async function statusAfterSending(text) {
  const { socket, closed } = await connect(server);
  socket.pause();
  assert.ifError(await new Promise((resolve) => socket.write(text, resolve)));
  socket.resume();
  return Number((await closed).match(/^HTTP\/1.1 (\d+) /)?.[1]);
}

test('a client can send all of a request that is refused, and read why', { timeout: 60000 }, async () => {
  for (const size of [2 * MIB, 20 * MIB]) {
    const long = 'x'.repeat(size);
    const body = `Content-Length: ${size}\r\n\r\n${long}`;
    assert.equal(await statusAfterSending(`${POST}${body}`), 413);
    assert.equal(await statusAfterSending(`${POST}Origin: null\r\n${body}`), 403);
    assert.equal(await statusAfterSending(`${POST}X-Long: ${long}\r\n\r\n`), 431);
    assert.equal(await statusAfterSending(`GET /${long} HTTP/1.1\r\n\r\n`), 414);
  }
});

test('a URL may have 100 arguments', { timeout: 20000 }, async () => {
  const withArguments = (count) =>
    send(server, `GET /api/ai/health?${Array.from({ length: count }, (_, n) => `a${n}=1`).join('&')}`, { as });
  refused(await withArguments(3000), 414, /100 arguments/);
  refused(await withArguments(101), 414, /100 arguments/);
  refused(await withArguments(100), 400, /no argument "a0"/);
});

test('a request with very many parts, or a long URL with some, gets a status', { timeout: 60000 }, async () => {
  const statusOf = (url, headers = '') =>
    statusAfterSending(`GET /api/ai/x${url} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n${headers}\r\n`);
  for (let size = 0; size < 32000; size += 499) {
    assert.equal(await statusOf(`?${'&'.repeat(size)}`), size < 100 ? 404 : 414, String(size));
    assert.equal(await statusOf(`?${'a&'.repeat(99)}${'x'.repeat(size)}`), size < 22000 ? 404 : 414, String(size));
  }
  assert.equal(await statusOf('', 'a: 1\r\n'.repeat(3000)), 431);
  assert.equal(await statusOf('', `Cookie: ${'a=1; '.repeat(3000)}\r\n`), 431);
});

test('an argument that is too long is a 413 too', async () => {
  refused(await query(server, as, 'SELECT 1'.padEnd(65537)), 413, /"sql" is longer/);
});

test('the request line and headers may have 32 KiB', async () => {
  for (const [status, text] of [
    [431, `${DOCUMENT}X-Long: ${'x'.repeat(32768)}`],
    [414, `GET /${'x'.repeat(32768)}`],
  ]) {
    const { socket, closed } = await connect(server);
    socket.write(text.slice(0, 32768));
    assert.match(await closed, new RegExp(`^HTTP/1.1 ${status} `));
  }
});

test('JSON may nest 100 deep', async () => {
  const nested = (depth) => {
    const body = `{"context": ${'{"a":'.repeat(depth - 1)}1${'}'.repeat(depth - 1)}}`;
    return send(server, 'POST /api/ai/session', { as, body });
  };
  assert.doesNotMatch((await nested(100)).text, /nested more than 100/);
  refused(await nested(101), 400, /nested more than 100/);
  refused(await nested(150000), 400, /JSON/);
});

test('connection 257 is closed, and served once there is room', async (t) => {
  const full = await serveFor(t);
  const held = [];
  for (let count = 0; count < 256; count++) {
    const connection = await connect(full);
    connection.socket.write(`${DOCUMENT}\r\n`);
    await once(connection.socket, 'data');
    held.push(connection);
  }
  await assert.rejects(query(full, as, 'SELECT 1'), { code: /ECONNRESET|EPIPE/ });
  await Promise.all(held.map(({ socket, closed }) => socket.end() && closed));
  succeeded(await query(full, as, 'SELECT 1'));
});

test('a client that leaves has its query cancelled', async () => {
  const controller = new AbortController();
  const { reply } = await startSlowQuery(server, as, { signal: controller.signal });
  controller.abort();
  await assert.rejects(reply);
  await until(`NOT ${isRunning(as)}`);
  succeeded(await query(server, as, 'SELECT 1'));
});

// A call by a new agent, which waits in the database until release().
async function heldCall(t, to, table) {
  const caller = agent(`limits_${table.toLowerCase()}`, 'Harbor Manager');
  const release = await lock(t, table);
  const reply = query(to, caller, `SELECT count(*) FROM ${table}`);
  await until(`EXISTS (SELECT FROM pg_stat_activity WHERE usename = '${caller.name}' AND wait_event_type = 'Lock')`);
  return { caller, reply, release };
}

test('a slow client is cut off, but not one whose call is slow', { timeout: 30000 }, async (t) => {
  const strict = await serveFor(t, ['--client-timeout', '2']);
  const { reply, release } = await heldCall(t, strict, 'C_Payment');
  const slow = ['', `${DOCUMENT}X-Slow: `, `${POST}Content-Length: 100000\r\n\r\n`].map(async (start) => {
    const { socket, closed } = await connect(strict);
    socket.write(start);
    const drip = start && setInterval(() => socket.write('x'), 100).unref();
    assert.equal(await closed, '');
    clearInterval(drip);
  });
  const deaf = await connect(strict);
  deaf.socket.pause().write(`${DOCUMENT}\r\n`.repeat(2000));
  const drip = setInterval(() => deaf.socket.write('\r\n'), 100).unref();
  await Promise.all([...slow, deaf.closed]);
  clearInterval(drip);
  release();
  succeeded(await reply);
});

// These wait for the server's own deadlines, so they run side by side.
describe('waiting', { concurrency: true, timeout: 60000 }, () => {
  test('a request waits for the pool, and then gets a 503', async (t) => {
    const small = await serveFor(t, ['--pool-size', '1']);
    const { reply, release } = await heldCall(t, small, 'C_BankAccount');
    refused(await query(small, as, 'SELECT 1'), 503, /every connection to the database is busy/);
    const waiting = query(small, as, 'SELECT 1');
    release();
    succeeded(await reply);
    succeeded(await waiting);
  });

  test('SIGTERM takes no new request, and lets a call finish', async (t) => {
    const stopping = await serveFor(t);
    const kept = { agent: new Agent({ keepAlive: true }) };
    succeeded(await query(stopping, as, 'SELECT 1', kept));
    const { caller, reply, release } = await heldCall(t, stopping, 'C_Invoice');
    const said = once(stopping.lines, 'line');
    const status = stopping.stop();
    assert.match(String(await said), /stopping/);

    const late = await query(stopping, as, 'SELECT 1', kept);
    refused(late, 503, /stopping/);
    assert.equal(late.headers.connection, 'close');
    release();
    succeeded(await reply);
    assert.equal(await status, 0);
    await until(`NOT EXISTS (SELECT FROM pg_stat_activity WHERE usename = '${caller.name}')`);
  });

  test('SIGTERM cancels a call that does not finish', async (t) => {
    const stopping = await serveFor(t);
    const { caller, reply } = await heldCall(t, stopping, 'C_InvoiceLine');
    await connect(stopping);
    assert.equal(await stopping.stop(), 0);
    refused(await reply, 503, /stopping/);
    await until(`NOT ${isRunning(caller)}`);
  });

  test('SIGTERM gives up on a database that hangs', async (t) => {
    const stopping = await serveFor(t);
    const { caller, reply } = await heldCall(t, stopping, 'C_AllocationLine');
    const backend = Number(sql(`SELECT pid FROM pg_stat_activity WHERE usename = '${caller.name}'`));
    assert.ok(backend > 1);
    process.kill(backend, 'SIGSTOP');
    try {
      const [status] = await Promise.all([stopping.stop(), assert.rejects(reply)]);
      assert.equal(status, 1);
      assert.match(stopping.log.at(-1), /unfinished/);
    } finally {
      process.kill(backend, 'SIGCONT');
    }
  });
});

test('503 where the extension or the database is missing', async (t) => {
  refused(await query(await serveFor(t, ['dbname=postgres']), as, 'SELECT 1'), 503, /not installed/);
  refused(await query(await serveFor(t, ['dbname=nothing']), as, 'SELECT 1'), 503, /not available/);
});

test('503 while the database is down, and service once it is back', async () => {
  const { reply } = await startSlowQuery(server, as);
  succeeded(await query(server, as, 'SELECT 1'));
  pgCtl('stop');
  try {
    refused(await reply, 503, /lost during the call/);
    refused(await send(server, 'GET /api/ai/health'), 503, /not available/);
    refused(await query(server, { token: 'limits_other:x' }, 'SELECT 1'), 503, /not available/);
  } finally {
    pgCtl('start');
  }
  succeeded(await query(server, as, 'SELECT 1'));
});
