// The clients that are particular: browsers, tool importers, and those that fill in or add arguments.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { after, test } from 'node:test';
import { Validator } from '@seriousme/openapi-schema-validator';
import { chromium } from 'playwright-core';
import { agent, serve, sql } from './harness.mjs';
import { refused, send, succeeded } from './http_client.mjs';
import { connect, overHttp } from './mcp-clients.mjs';

// One empty page, which the browser reaches under two names.
const site = http.createServer((request, response) => response.setHeader('Content-Type', 'text/html').end('<p>'));
await once(site.listen(0, '127.0.0.1'), 'listening');
const [allowed, other] = ['app.test', 'other.test'].map((name) => `http://${name}:${site.address().port}`);

const as = agent('clients_north', 'North Sales');
const server = await serve(['--allow-origin', `${allowed}/`]);
after(() => Promise.all([server.stop(), site.close()]));

const get = async (path, options) => succeeded(await send(server, `GET /api/ai${path}`, { as, ...options }));
const post = (path, body, options) => send(server, `POST /api/ai${path}`, { as, body, ...options });
const operationsOf = ({ paths }) => Object.values(paths).flatMap(Object.values);
const bodyOf = (operation) => operation.requestBody?.content['application/json'].schema;

test('a browser lets a page of an allowed origin call, and no other', async (t) => {
  const browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--no-proxy-server',
      '--disable-background-networking',
      '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const ask = (method, path, body, token = as.token) =>
    page.evaluate(
      ([url, method, body, token]) =>
        fetch(url, { method, body, headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' } })
          .then((reply) => [reply.status, ...['ETag', 'Mcp-Session-Id'].filter((name) => reply.headers.has(name))])
          .catch(() => 'blocked'),
      [server.url + path, method, body && JSON.stringify(body), token],
    );
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'page', version: '1' } };

  await page.goto(allowed);
  assert.deepEqual(await ask('POST', '/api/ai/query', { sql: 'SELECT 1' }), [200]);
  assert.deepEqual(await ask('GET', '/api/ai/metadata/table/C_DocType'), [200, 'ETag']);
  assert.deepEqual(await ask('PUT', '/api/ai/context/window/1', {}), [400]);
  assert.deepEqual(await ask('POST', '/api/ai/query', {}, 'wrong:token'), [401]);
  const opened = await ask('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
  assert.deepEqual(opened, [200, 'Mcp-Session-Id']);

  await page.goto(other);
  assert.equal(await ask('POST', '/api/ai/query', { sql: 'SELECT 1' }), 'blocked');
  assert.equal(
    await page.evaluate((url) => fetch(url).catch(() => 'blocked'), `${server.url}/api/ai/health`),
    'blocked',
  );
});

test('only an allowed origin gets CORS headers, and never for credentials', async () => {
  const preflight = (origin) =>
    send(server, 'OPTIONS /mcp', { headers: { origin, 'access-control-request-method': 'POST' } });
  const { status, headers } = await preflight(allowed);
  assert.deepEqual([status, headers['access-control-allow-origin'], headers.vary], [204, allowed, 'Origin']);
  assert.equal(headers['access-control-allow-credentials'], undefined);
  for (const origin of [other, 'null', allowed.slice(0, -1)]) {
    const reply = await preflight(origin);
    refused(reply, 403, /Origin/);
    assert.doesNotMatch(Object.keys(reply.headers).join(), /access-control/);
  }
});

test('a path may end in a slash', async (t) => {
  const { query, close } = await connect('sdk', { ...overHttp(as, server), url: `${server.url}/mcp/` });
  t.after(close);
  assert.deepEqual((await query('SELECT 1')).rows, [[1]]);
  assert.deepEqual(succeeded(await post('/query/', { sql: 'SELECT 1' })).rows, [[1]]);
  assert.deepEqual((await get('/models/C_DocType/')).rows, (await get('/models/C_DocType')).rows);
});

test('a signature covers the fillers that were sent, and no argument of a workflow', async () => {
  const signer = agent('clients_signed', 'North Sales', { require_signature: true });
  const { key } = JSON.parse(sql(`SELECT add_person('${signer.name}', 'North Rep')`));
  const time = Math.floor(Date.now() / 1000);
  const lines = ['count:4:true', 'filter:4:null', 'role_id:1:0', 'table_name:9:C_DocType', ''];
  const hmac = createHmac('sha256', key).update([signer.name, 103, time, 'ai_search_records', ...lines].join('\n'));
  const options = { as: signer, headers: { 'X-AI-Signature': `103:${time}:${hmac.digest('hex')}` } };
  const call = (values, how) =>
    post('/tools/ai_search_records', { table_name: 'C_DocType', count: true, ...values }, how);

  refused(await call({ signature: 'null' }, { as: signer }), 403, /only on behalf of a person/);
  refused(await call({}, options), 403, /does not match/);
  succeeded(await call({ filter: 'null', role_id: 0, sessionId: 'a', toolCallId: 'b' }, options));
});

test('OData: $count, a record by its id, one of its values, and a path', async () => {
  const filter = `$filter=${encodeURIComponent('C_BPartner_ID/id eq 1001')}`;
  const all = await get(`/models/C_Order?${filter}&$select=id,DocumentNo,uid`);
  const [id, number, uuid] = all.rows[0];
  const page = await get(`/models/C_Order?${filter}&$count=true&$top=1`);
  assert.deepEqual([page.count, page.rows.length], [all.rows.length, 1]);
  const counted = await get(`/models/C_Order/$count?${filter}`);
  assert.deepEqual([counted.count, counted.rows], [all.rows.length, []]);
  for (const path of [`${id}?$select=DocumentNo`, `${uuid}?$select=DocumentNo`, `${id}/DocumentNo`])
    assert.deepEqual((await get(`/models/C_Order/${path}`)).rows, [[number]]);

  const hidden = sql('SELECT min(C_Order_ID) FROM C_Order WHERE AD_Org_ID = 121');
  refused(await send(server, `GET /api/ai/models/C_Order/${hidden}`, { as }), 404, /no record/);
});

test('next_skip leads through all rows, also where the limit on bytes ends a page', async () => {
  const narrow = agent('clients_narrow', 'North Sales', { max_bytes: 4000 });
  const rows = [];
  let pages = 0;
  for (let skip = 0; skip !== undefined; pages++) {
    const page = await get(`/models/C_Order?$skip=${skip}`, { as: narrow });
    rows.push(...page.rows);
    skip = page.next_skip;
  }
  assert.ok(pages > 2);
  assert.deepEqual(rows, (await get('/models/C_Order')).rows);
});

function lint(schema, where) {
  assert.ok(schema.type || schema.$ref, where);
  if (schema.type === 'object') assert.ok(schema.properties, where);
  if (schema.type === 'array') lint(schema.items, where);
  for (const property of Object.values(schema.properties ?? {})) lint(property, where);
}

test('openapi.json has ids and whole schemas, and without a token the tools that the database declares', async () => {
  const document = await get('/openapi.json', { as: null });
  const operations = operationsOf(document);
  const ids = operations.map(({ operationId }) => operationId);
  assert.equal(new Set(ids).size, ids.length);
  for (const operation of operations) {
    assert.match(operation.operationId, /^[a-z_]{1,64}$/);
    const parts = [operation.requestBody, ...Object.values(operation.responses)];
    for (const { schema } of parts.flatMap((part) => Object.values(part?.content ?? {})))
      lint(schema, operation.operationId);
  }

  for (const name of sql("SELECT name FROM ai_gateway_internal.tool WHERE audience = 'model'").split('\n'))
    assert.ok(ids.includes(name), name);
  const own = (await get('/openapi.json')).paths;
  const compared = Object.keys(own).filter((path) => /\/tools\/ai_(?!query_)/.test(path) && path in document.paths);
  assert.ok(compared.length >= 6);
  for (const path of compared) assert.deepEqual(document.paths[path], own[path]);
  assert.deepEqual(await get('/openapi.json', { as: { token: 'wrong:token' } }), document);
});

test("with a token, openapi.json has the agent's own tools, published queries too", async (t) => {
  sql(`SELECT publish_query('twice', 'Twice "n".', 'SELECT 2 * $1::integer', '[{"name": "n", "type": "integer"}]')`);
  t.after(() => sql("SELECT unpublish_query('twice')"));
  const document = await get('/openapi.json');
  const path = '/api/ai/tools/ai_query_twice';
  assert.deepEqual(await new Validator().validate(document), { valid: true });
  assert.deepEqual(bodyOf(document.paths[path].post).required, ['n']);
  assert.deepEqual(succeeded(await send(server, `POST ${path}`, { as, body: { n: 21 } })).rows, [[42]]);
  assert.ok(!(path in (await get('/openapi.json', { as: null })).paths));
});
