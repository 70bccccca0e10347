// CSV from the command line, over HTTP, and from an answer's page. sql/export.sql has the format and the rules.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { after, before, test } from 'node:test';
import { agent, sql, until } from './harness.mjs';
import { refused, send } from './http_client.mjs';
import { accessToken, admit, personalToken, servePortal } from './portal.mjs';

const ACCENTS = `SELECT 'Crème brûlée 日本' AS "Désignation", -12345678901234567890.10 AS amount, '=1+1' AS text`;
const ACCENTS_CSV = `\ufeff"Désignation","amount","text"\r\n"Crème brûlée 日本",-12345678901234567890.10,"'=1+1"\r\n`;
const many = (rows) => `SELECT n, repeat('日', 20) AS text FROM generate_series(1, ${rows}) n`;
const asQuery = (text) => ({ name: 'ai_secure_query', arguments: { sql: text } });

const folder = mkdtempSync(`${tmpdir()}/export-`);
let server, bot, person;

before(async () => {
  admit('North Sales');
  bot = agent('export_bot', 'North Sales');
  person = personalToken('North Rep');
  server = await servePortal();
});
after(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

async function run(options, env) {
  const child = spawn('ai-gateway', ['export', ...options], { env });
  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

const asAgent = (...options) => run(options, bot.env);
const through = (url, ...options) =>
  run(['--url', url, ...options], { ...process.env, AI_GATEWAY_TOKEN: person.token });
const asPerson = (...options) => through(server.url, ...options);

// Listens for the test "t", and gives its port.
async function listening(t, listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  t.after(() => listener.close());
  return listener.address().port;
}

for (const [who, exported] of Object.entries({ 'an agent': asAgent, 'a person': asPerson })) {
  test(`${who} exports accents, digits and 100,000 rows`, async () => {
    assert.deepEqual(await exported('--sql', ACCENTS), { status: 0, stdout: ACCENTS_CSV, stderr: '' });
    const amount = await exported(
      '--sql',
      'SELECT $1::numeric AS a',
      '--arguments',
      '{"params": [1234567890123456789.10]}',
    );
    assert.equal(amount.stdout, '\ufeff"a"\r\n1234567890123456789.10\r\n');

    const lines = (await exported('--sql', many(100000))).stdout.split('\r\n').slice(1, -1);
    assert.equal(lines.length, 100000);
    assert.ok(lines.every((line, index) => line === `${index + 1},"${'日'.repeat(20)}"`));
  });

  test(`${who} is told what the file cannot say, and a refusal leaves the old file`, async () => {
    const file = `${folder}/old.csv`;
    const first = await exported('--sql', 'SELECT count(Password) FROM AD_User, C_Order', '--output', file);
    assert.match(first.stderr, /Masked: AD_User.Password\. The role sees only part of .*C_Order.*Warning: /);
    const old = readFileSync(file, 'utf8');
    assert.match(old, /^\ufeff"count"\r\n\d+\r\n$/);

    const late = await exported('--sql', 'SELECT 1 / (5000 - n) FROM generate_series(1, 5000) n', '--output', file);
    assert.deepEqual([late.status, readFileSync(file, 'utf8')], [1, old]);
    assert.match(late.stderr, /division by zero/);
  });
}

test('wrong usage, and output that cannot be written', async () => {
  for (const [status, message, ...options] of [
    [2, /either --sql or --tool/],
    [2, /either --sql or --tool/, '--sql', 'SELECT 1', '--tool', 'ai_measure'],
    [1, /must be a JSON object/, '--tool', 'ai_measure', '--arguments', '[]'],
    [1, /"measures" is missing/, '--tool', 'ai_measure'],
    [1, /Leave one out/, '--sql', 'SELECT 1', '--arguments', '{"sql": "SELECT 2"}'],
    [1, /could not write.*incomplete/, '--sql', 'SELECT 1', '--output', '/dev/full'],
  ]) {
    const result = await asAgent(...options);
    assert.deepEqual([result.status, result.stdout], [status, '']);
    assert.match(result.stderr, message);
  }
});

test('a connection to the database that breaks in mid-file leaves no file, and an audited call', async (t) => {
  const proxy = net.createServer((client) => {
    const database = net.connect(`${process.env.PGHOST}/.s.PGSQL.${process.env.PGPORT}`);
    client.on('error', () => {}).pipe(database);
    database.on('data', (data) => {
      if (database.bytesRead < 300000) return client.write(data);
      database.destroy();
      client.end();
    });
  });
  const env = { ...bot.env, PGHOST: '127.0.0.1', PGPORT: await listening(t, proxy) };
  const result = await run(['--sql', many(20001)], env);
  assert.deepEqual([result.status, result.stdout], [1, '']);
  assert.match(result.stderr, /lost during the call/);

  await until(`NOT EXISTS (SELECT FROM pg_stat_activity WHERE usename = '${bot.name}')`);
  sql('SELECT verify_audit()');
  assert.equal(sql('SELECT tool, status FROM audit_calls WHERE rows = 20001'), 'ai_export|Success');
});

test('a download that breaks off leaves the old file', async (t) => {
  const portal = http.createServer((request, response) => {
    response.writeHead(200, { 'content-type': 'text/csv', 'content-length': 100 });
    response.write('"n"\r\n1\r\n', () => response.socket.end());
  });
  const file = `${folder}/broken.csv`;
  writeFileSync(file, 'old');
  const result = await through(`http://127.0.0.1:${await listening(t, portal)}`, '--sql', 'SELECT 1', '--output', file);
  assert.deepEqual([result.status, readFileSync(file, 'utf8')], [1, 'old']);
});

test("the reply states its length, and an assistant's token gets none", async () => {
  const body = asQuery(ACCENTS);
  const { text, headers } = await send(server, 'POST /api/ai/export', { as: bot, body });
  assert.deepEqual([text, Number(headers['content-length'])], [ACCENTS_CSV, Buffer.byteLength(ACCENTS_CSV)]);

  const as = accessToken('North Rep', `${server.url}/mcp`);
  refused(await send(server, 'POST /api/ai/export', { as, body }), 403, /assistant's connection cannot export/);
});
