// "ai-gateway serve --public-url" as a resource server: whose tokens it takes, and what it tells the rest.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { after, test } from 'node:test';
import { agent, serve, sql } from './harness.mjs';
import { query, refused, send, serveFor, succeeded } from './http_client.mjs';
import { connect, libraries, overHttp } from './mcp-clients.mjs';
import { accessToken, admit, consoleToken, personalToken, portalEnv, servePortal } from './portal.mjs';

const PUBLIC = 'https://ai.example.com';
const ORGS = 'SELECT DISTINCT AD_Org_ID FROM C_Order ORDER BY 1';
const INITIALIZE = { jsonrpc: '2.0', id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25' } };
const WHOAMI = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'ai_whoami' } };

admit('North Sales');
admit('South Sales');
const northBot = agent('people_north', 'North Sales');
const southBot = agent('people_south', 'South Sales');
const north = personalToken('North Rep');
const south = personalToken('South Rep');

// Two processes behind one address, which is given as people write it.
const server = await servePortal(['--public-url', 'HTTPS://AI.Example.com:443/', '--trust-proxy', '127.0.0.1']);
const twin = await servePortal(['--public-url', PUBLIC]);
after(() => Promise.all([server.stop(), twin.stop()]));

const mcp = (to, as, body) => send(to, 'POST /mcp', { as, body });
const rowsOf = async (to, as) => succeeded(await query(to, as, ORGS)).rows;

function challenged(reply, error = 'error="invalid_token", ') {
  assert.equal(reply.status, 401, reply.text);
  assert.equal(
    reply.headers['www-authenticate'],
    `Bearer realm="ai_gateway", ${error}resource_metadata="${PUBLIC}/.well-known/oauth-protected-resource/mcp"`,
  );
}

test('people see their own rows, beside agents, on connections that they share', async () => {
  const expected = [await rowsOf(server, northBot), await rowsOf(server, southBot)];
  assert.notDeepEqual(...expected);
  const turns = Array.from({ length: 24 }, (_, i) => i);
  const seen = await Promise.all(turns.map((i) => rowsOf(i % 3 ? server : twin, i % 2 ? south : north)));
  assert.deepEqual(
    seen,
    turns.map((i) => expected[i % 2]),
  );
});

for (const library of Object.keys(libraries)) {
  test(`the ${library} MCP client lists and calls tools with an access token`, async () => {
    const client = await connect(library, overHttp(accessToken('North Rep', `${PUBLIC}/mcp`), server));
    assert.ok((await client.client.listTools()).tools.some(({ name }) => name === 'ai_secure_query'));
    assert.deepEqual((await client.query(ORGS)).rows, await rowsOf(server, northBot));
    await client.close();
  });
}

test('without a token, a client is told where to sign in', async () => {
  challenged(await mcp(server, undefined, INITIALIZE), '');
  challenged(await query(server, undefined, ORGS), '');
});

test('a token for anything else is refused on every route', async () => {
  const elsewhere = accessToken('North Rep', 'https://other.example.com/mcp');
  const tokens = [
    elsewhere.token,
    `${north.token} 10.0.0.1`,
    consoleToken('North Rep').token,
    `aig_pt_${'0'.repeat(64)}`,
    'x'.repeat(5000),
  ];
  for (const token of tokens) {
    challenged(await mcp(server, { token }, INITIALIZE));
    challenged(await mcp(server, { token }, WHOAMI));
    challenged(await query(server, { token }, ORGS));
  }
  const naming = { token: `${elsewhere.token} 10.0.0.1 https://other.example.com/mcp` };
  assert.equal((await query(server, naming, ORGS)).status, 401);
  succeeded(await send(server, 'GET /api/ai/health', { headers: { authorization: `bearer  ${north.token} ` } }));
});

test("the portal's own login is no bearer token, and a person's needs --public-url", async (t) => {
  const { PGUSER, PGPASSWORD } = portalEnv();
  refused(await query(server, { token: `${PGUSER}:${PGPASSWORD}` }, ORGS), 401, /name or the password/);
  challenged(await query(server, { token: 'portal' }, ORGS));
  const reply = await query(await serveFor(t, [], portalEnv()), north, ORGS);
  refused(reply, 401, /no bearer token/);
  assert.equal(reply.headers['www-authenticate'], 'Bearer realm="ai_gateway"');
});

test('a token that ends is refused at once by every process, whether or not a tool is called', async () => {
  const leaver = personalToken('Holiday Cover');
  for (const each of [server, twin]) succeeded(await mcp(each, leaver, WHOAMI));
  sql(`SELECT end_sign_ins('Holiday Cover')`);
  challenged(await mcp(server, leaver, INITIALIZE));
  challenged(await mcp(twin, leaver, WHOAMI));
});

test('a token that is refused while its user is locked stays dead', async (t) => {
  const leaver = personalToken('Past Cover');
  const lock = (value) => sql(`UPDATE ad_user SET islocked = '${value}' WHERE ad_user_id = ${leaver.id}`);
  t.after(() => lock('N'));
  succeeded(await mcp(server, leaver, INITIALIZE));
  lock('Y');
  challenged(await mcp(server, leaver, INITIALIZE));
  lock('N');
  challenged(await mcp(twin, leaver, INITIALIZE));
});

test("a session opened through one process serves on the other, and only its person's", async () => {
  const { session } = succeeded(await send(server, 'POST /api/ai/session', { as: north }));
  const headers = { 'x-ai-session': session };
  succeeded(await query(twin, north, ORGS, { headers }));
  assert.equal((await query(twin, personalToken('General Manager'), ORGS, { headers })).status, 403);
  refused(await query(twin, north, ORGS, { headers: { 'x-ai-signature': south.token } }), 400, /does not go with/);
});

test('the audit has the address that a trusted proxy gives, and no other', async () => {
  async function audited(to, forwarded) {
    const reply = await query(to, north, ORGS, { headers: { 'x-forwarded-for': forwarded } });
    return sql(`SELECT address FROM audit_calls WHERE audit_id = '${succeeded(reply).audit_id}'`);
  }
  assert.equal(await audited(server, '192.0.2.1, 198.51.100.7'), '198.51.100.7');
  assert.equal(await audited(server, ['192.0.2.1', '198.51.100.7:4711 ,127.0.0.1']), '198.51.100.7');
  assert.equal(await audited(server, '[2001:DB8::1]:443'), '2001:db8::1');
  assert.equal(await audited(server, '192.0.2.1, unknown'), '127.0.0.1');
  assert.equal(await audited(twin, '198.51.100.7'), '127.0.0.1');
});

test('the public host and origin are allowed, and only OAuth is open to other pages', async () => {
  const from = (headers) => query(server, north, ORGS, { headers });
  const own = await from({ host: 'ai.example.com', origin: PUBLIC });
  assert.equal(own.headers['access-control-allow-origin'], PUBLIC, own.text);
  refused(await from({ host: 'ai.example.com.example.net' }), 403, /Host/);
  refused(await from({ origin: 'http://ai.example.com' }), 403, /Origin/);

  const origin = 'https://app.example.net';
  const preflight = (path) =>
    send(server, `OPTIONS ${path}`, { headers: { origin, 'access-control-request-method': 'POST' } });
  for (const path of ['/token', '/register', '/revoke', '/.well-known/oauth-authorization-server'])
    assert.equal((await preflight(path)).headers['access-control-allow-origin'], origin, path);
  for (const path of ['/mcp', '/api/ai/query', '/', '/authorize'])
    assert.equal((await preflight(path)).headers['access-control-allow-origin'], undefined, path);
});

test('it does not start unless it is a portal at a fit address', async () => {
  const asPortal = /needs to connect as a portal.*create_portal/;
  await assert.rejects(serve(['--public-url', PUBLIC]), asPortal);
  await assert.rejects(serve(['--public-url', PUBLIC], northBot.env), /"people_north" is not a portal/);
  await assert.rejects(servePortal([], { PGPASSWORD: 'wrong' }), /login was refused/);
  await assert.rejects(servePortal(['--public-url', 'http://ai.example.com']), /must start with https/);
  await assert.rejects(servePortal(['--public-url', `${PUBLIC}/ai`]), /nothing after the host/);
  await assert.rejects(servePortal(['--trust-proxy', '10.0.0.0/8']), /one IP address/);
  const { status, stderr } = spawnSync('ai-gateway', ['serve', '--allow-client-domain', 'example.com']);
  assert.deepEqual([status, `${stderr}`.split('\n')[0]], [2, 'ai-gateway: --allow-client-domain needs --public-url']);
});
