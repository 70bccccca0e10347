// What "ai-gateway serve" tells a client that has not logged in as an agent, and how often it may try.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, pgCtl, sql } from './harness.mjs';
import { query, refused, send, serveFor, succeeded } from './http_client.mjs';

const north = agent('logins_north', 'North Sales');
const south = agent('logins_south', 'South Sales');
const full = agent('logins_full', 'North Sales');
sql(`CREATE ROLE logins_plain LOGIN PASSWORD 'right';
  CREATE ROLE logins_super LOGIN SUPERUSER PASSWORD 'right';
  CREATE ROLE logins_limited LOGIN CONNECTION LIMIT 0 PASSWORD 'right';
  CREATE ROLE logins_barred NOLOGIN PASSWORD 'right'`);

const REQUESTS = [
  ['POST /api/ai/query', { sql: 'SELECT 1' }],
  ['POST /api/ai/query', 'not JSON'],
  ['GET /api/ai/health'],
  ['POST /mcp', { jsonrpc: '2.0', id: 1, method: 'ping' }],
];
const PLACE = new RegExp(`${process.env.PGHOST}|${process.env.PGPORT}|FATAL|connection to server`);

const attempt = (server, token, localAddress) => query(server, { token }, 'SELECT 1', { localAddress });
const statuses = async (replies) => (await Promise.all(replies)).map(({ status }) => status).sort();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

// All that a client sees of a token, on each kind of route.
function seenBy(server, token) {
  return Promise.all(
    REQUESTS.map(async ([line, body]) => {
      const { status, text, headers } = await send(server, line, { as: { token }, body });
      return { status, text, headers: { ...headers, date: null } };
    }),
  );
}

async function assertLookWrong(server, tokens) {
  const wrong = await seenBy(server, 'logins_nobody:wrong');
  assert.deepEqual(new Set(wrong.map(({ status }) => status)), new Set([401]));
  assert.doesNotMatch(JSON.stringify(wrong), PLACE);
  for (const token of tokens) assert.deepEqual(await seenBy(server, token), wrong, token);
}

test('the right password of a login that is no agent looks wrong', async (t) => {
  const server = await serveFor(t);
  await assertLookWrong(server, ['logins_plain:right', 'logins_super:right', 'logins_barred:right']);
  assert.match(server.log.join('\n'), /"logins_plain" is not an agent/);
  assert.doesNotMatch(server.log.join('\n'), /:right|wrong/);
});

test('so does one that PostgreSQL turns away after checking it', async (t) => {
  const server = await serveFor(t);
  await assertLookWrong(server, ['logins_limited:right']);
  assert.match(server.log.join('\n'), /"logins_limited".*53300/);
});

for (const database of ['postgres', 'nothing']) {
  test(`only an agent learns that the database "${database}" is of no use`, async (t) => {
    const server = await serveFor(t, [`dbname=${database}`]);
    await assertLookWrong(server, ['logins_plain:right']);
    const reply = await attempt(server, north.token);
    refused(reply, 503, /not installed|not available/);
    assert.doesNotMatch(reply.text, PLACE);
  });
}

test('the extension says who is an agent, whatever the comment on a role', async (t) => {
  const unmarked = agent('logins_unmarked', 'North Sales');
  sql(`COMMENT ON ROLE ${unmarked.name} IS NULL;
    CREATE ROLE logins_other LOGIN PASSWORD 'right';
    COMMENT ON ROLE logins_other IS 'ai_gateway agent of another database'`);
  const server = await serveFor(t);
  await assertLookWrong(server, ['logins_other:right']);
  succeeded(await attempt(server, unmarked.token));
});

test('only an agent learns that the extension needs an update', async (t) => {
  const version = sql("SELECT extversion FROM pg_extension WHERE extname = 'ai_gateway'");
  const claim = (other) => sql(`UPDATE pg_extension SET extversion = '${other}' WHERE extname = 'ai_gateway'`);
  t.after(() => claim(version));
  claim('1.0');
  const server = await serveFor(t);
  await assertLookWrong(server, ['logins_plain:right']);
  const reply = await attempt(server, north.token);
  refused(reply, 503, /this database has version 1\.0/);
  assert.match(reply.json.error.hint, /ALTER EXTENSION ai_gateway UPDATE/);
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  refused(await send(server, 'POST /mcp', { as: north, body }), 503, /ALTER EXTENSION ai_gateway UPDATE/);
});

test('a name is never read as a message or a code', async (t) => {
  const names = ['too many', 'remaining connection', 'the database system is', 'hot standby mode', '  53300'];
  await assertLookWrong(
    await serveFor(t),
    names.map((name) => `x${name}:x`),
  );
});

test('a refusal does not come sooner for a wrong password', async (t) => {
  const server = await serveFor(t);
  const start = performance.now();
  await attempt(server, 'logins_plain:wrong');
  assert.ok(performance.now() - start >= 240);
});

test('the place of a database that is down stays unknown', async (t) => {
  const server = await serveFor(t, [`host=${process.env.PGHOST}/absent`]);
  for (const { status, text } of await seenBy(server, north.token)) {
    assert.equal(status, 503);
    assert.doesNotMatch(text, PLACE);
  }
});

describe('failed logins', { concurrency: true }, () => {
  test('are ten for a name, even if they come at once, and then one in six seconds', async (t) => {
    const server = await serveFor(t);
    const start = Date.now();
    const all = await statuses(times(30, (n) => attempt(server, `logins_plain:guess${n}`)));
    const tried = all.filter((status) => status === 401).length;
    assert.ok(tried >= 10 && tried <= 10 + (Date.now() - start) / 6000, String(all));
    assert.deepEqual(new Set(all), new Set([401, 429]));
  });

  test('say when to come back', async (t) => {
    const server = await serveFor(t);
    const guesses = times(30, () => send(server, 'POST /mcp', { as: { token: `${north.name}:guess` } }));
    const held = (await Promise.all(guesses)).filter(({ status }) => status === 429);
    assert.ok(held.length > 0);
    for (const each of held) {
      refused(each, 429, /too many failed logins/);
      assert.equal(each.headers['retry-after'], String(each.json.error.retry_after));
    }
    await sleep(1000 * Math.max(...held.map(({ json }) => json.error.retry_after)));
    succeeded(await attempt(server, north.token));
  });

  test('are bounded for an address, whatever the names', async (t) => {
    const server = await serveFor(t);
    succeeded(await attempt(server, north.token));
    assert.ok((await statuses(times(150, (n) => attempt(server, `logins_${n}:guess`)))).includes(429));
    succeeded(await attempt(server, north.token));
    succeeded(await attempt(server, south.token, '127.0.0.2'));
  });

  test('lock out no other name, no other address, and no client that has been in', async (t) => {
    const server = await serveFor(t, ['--pool-size', '1']);
    succeeded(await attempt(server, north.token));
    assert.ok((await statuses(times(20, () => attempt(server, `${north.name}:guess`)))).includes(429));
    succeeded(await attempt(server, south.token));
    succeeded(await attempt(server, north.token));
    succeeded(await attempt(server, north.token, '127.0.0.2'));
  });

  test('count a password that has been changed', async (t) => {
    const server = await serveFor(t);
    const old = agent('logins_rotated', 'North Sales');
    succeeded(await attempt(server, old.token));
    sql(`SELECT rotate_password('${old.name}')`);
    assert.equal((await attempt(server, old.token)).status, 401);
    assert.ok((await statuses(times(20, () => attempt(server, old.token)))).includes(429));
  });
});

test('the decisions are the same when PostgreSQL speaks German', async (t) => {
  // gettext goes by the locale's name alone.
  const locales = `${process.env.PGHOST}/locales`;
  mkdirSync(locales);
  execFileSync('localedef', ['-i', 'C', '-f', 'UTF-8', `${locales}/de_DE.UTF-8`]);
  process.env.LOCPATH = `${locales}:/usr/lib/locale`;
  pgCtl('restart');
  t.after(() => {
    sql('ALTER SYSTEM RESET lc_messages');
    delete process.env.LOCPATH;
    pgCtl('restart');
  });
  sql("ALTER SYSTEM SET lc_messages = 'de_DE.UTF-8'");
  pgCtl('restart');
  if (!sql('SELECT pg_describe_object(1259, 1259, 0)').startsWith('Tabelle')) return t.skip('it has no translations');

  const server = await serveFor(t, ['--pool-size', '1']);
  await assertLookWrong(server, ['logins_plain:right', 'logins_limited:right']);
  succeeded(await attempt(server, full.token));
  succeeded(await attempt(server, north.token));
  sql(`ALTER ROLE ${full.name} CONNECTION LIMIT 0`);
  refused(await attempt(server, full.token), 503, /not available/);
  refused(await attempt(await serveFor(t, ['dbname=nothing']), north.token), 503, /not available/);
  assert.equal((await query(server, north, 'SELECT 1'.padEnd(65537))).status, 413);
  assert.equal((await send(server, 'POST /api/ai/tools/execute', { as: north, body: { name: 'x' } })).status, 404);
});
