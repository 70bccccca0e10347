// Who gets in to "ai-gateway serve": tokens and the pool, the address, TLS, Host and Origin.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { agent, serve, sql, until } from './harness.mjs';
import { query, refused, send, serveFor, succeeded } from './http_client.mjs';

const north = agent('access_north', 'North Sales');
const alpine = agent('access_alpine', 'Alpine Manager');
const server = await serve(['--allow-host', 'erp.test', '--allow-origin', 'https://app.test']);
after(() => server.stop());

const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };
const whoami = (to, as, options) =>
  send(to, 'POST /api/ai/tools/execute', { as, body: { name: 'ai_whoami' }, ...options });
const backends = (as) => sql(`SELECT pid FROM pg_stat_activity WHERE usename = '${as.name}' ORDER BY 1`);

// The API and MCP must answer alike.
async function statusFor(options) {
  const api = await whoami(server, options.as, options);
  const mcp = await send(server, 'POST /mcp', { body: PING, ...options });
  assert.equal(mcp.status, api.status, mcp.text);
  return api.status;
}

test('a request needs a bearer token of name and password', async () => {
  const reply = await whoami(server, null);
  refused(reply, 401, /no bearer token/);
  assert.match(reply.headers['www-authenticate'], /^Bearer /);
  for (const authorization of ['', 'Bearer', north.token, `Basic ${north.token}`, `Bearer ${north.name}`]) {
    assert.equal(await statusFor({ headers: { authorization } }), 401, authorization);
  }
  assert.equal(await statusFor({ headers: { authorization: `bearer  ${north.token}` } }), 200);
});

test('a wrong password and an unknown name look the same', async () => {
  const wrong = await whoami(server, { token: `${north.name}:wrong` });
  refused(wrong, 401, /name or the password is wrong/);
  assert.equal((await whoami(server, { token: 'access_nobody:wrong' })).text, wrong.text);
});

test('a password may hold colons, quotes and blanks', async () => {
  agent('access_odd', 'North Sales', { password: "$$a:b 'c' user=postgres \\d$$" });
  assert.equal(succeeded(await whoami(server, { token: "access_odd:a:b 'c' user=postgres \\d" })).agent, 'access_odd');
});

test("the server's own credentials never fill in for a token", async (t) => {
  const own = await serveFor(t, [`user=${north.name} password=${north.password}`], north.env);
  for (const token of [':', `${north.name}:`, `:${north.password}`, `${north.name}:wrong`]) {
    assert.equal((await whoami(own, { token })).status, 401, token);
  }
  assert.equal(succeeded(await whoami(own, alpine)).agent, alpine.name);
});

test('a login that PostgreSQL trusts is refused', async (t) => {
  refused(await whoami(server, { token: `${process.env.PGUSER}:anything` }), 401, /without checking its password/);

  const as = agent('access_trusted', 'North Sales');
  const file = sql('SHOW hba_file');
  const rules = readFileSync(file, 'utf8');
  async function load(text) {
    const before = sql('SELECT pg_conf_load_time()');
    writeFileSync(file, text);
    sql('SELECT pg_reload_conf()');
    await until(`pg_conf_load_time() > '${before}'`);
  }
  t.after(() => load(rules));
  await load(`local all ${as.name} trust\n${rules}`);
  for (const token of [as.token, as.token, `${as.name}:wrong`]) {
    refused(await whoami(server, { token }), 401, /without checking its password/);
  }
});

test('a pooled connection serves its own token again, and no other', async () => {
  const as = agent('access_pooled', 'North Sales');
  succeeded(await whoami(server, as));
  const first = backends(as);
  assert.match(first, /^\d+$/);
  succeeded(await whoami(server, as));
  assert.equal(backends(as), first);

  const { name, token } = as;
  for (const near of [
    token.slice(0, -1),
    `${token}x`,
    token + token,
    `${token.slice(0, -1)}~`,
    `${name}:${north.password}`,
  ]) {
    assert.equal(await statusFor({ as: { token: near } }), 401, near);
  }
});

test('one HTTP connection and a pool of one keep tokens apart', async (t) => {
  const small = await serveFor(t, ['--pool-size', '1']);
  const options = { agent: new Agent({ keepAlive: true, maxSockets: 1 }) };
  for (const as of [north, alpine, north]) {
    assert.equal(succeeded(await whoami(small, as, options)).agent, as.name);
    assert.equal((await whoami(small, null, options)).status, 401);
  }
  assert.equal((await whoami(small, { token: `${north.name}:wrong` }, options)).status, 401);
});

test('the pool does not outlive a rotation, a revocation or a drop', async () => {
  const old = agent('access_rotated', 'North Sales');
  succeeded(await whoami(server, old));
  const { password } = JSON.parse(sql(`SELECT rotate_password('${old.name}')`));
  const renewed = { token: `${old.name}:${password}` };
  assert.equal(await statusFor({ as: old }), 401);
  succeeded(await whoami(server, renewed));
  assert.equal(await statusFor({ as: old }), 401);

  sql(`SELECT revoke_agent('${old.name}')`);
  refused(await query(server, renewed, 'SELECT 1'), 403, /revoked/);
  sql(`SELECT drop_agent('${old.name}')`);
  assert.ok([401, 403].includes((await query(server, renewed, 'SELECT 1')).status));
  agent(old.name, 'Alpine Manager');
  assert.ok([401, 403].includes((await query(server, renewed, 'SELECT 1')).status));
});

test("64 clients of four agents never receive each other's rows", async (t) => {
  const crowded = await serveFor(t, ['--pool-size', '12']);
  const tenants = [
    [north, '110, 111, 112, 113'],
    [agent('access_south', 'South Sales'), '121, 122'],
    [alpine, '201, 202'],
    [agent('access_innsbruck', 'Alpine Sales'), '201'],
  ].map(([as, orgs]) => {
    const visible = `AD_Org_ID IN (${orgs}) AND C_Order_ID NOT IN (10007, 10020)`;
    return { as, ids: sql(`SELECT C_Order_ID FROM C_Order WHERE ${visible} ORDER BY 1`).split('\n').map(Number) };
  });

  async function client(number) {
    const { as, ids } = tenants[number % tenants.length];
    const connection = new Agent({ keepAlive: true });
    for (let round = 0; round < 10; round++) {
      const mark = `${number}/${round}`;
      const body = { sql: 'SELECT C_Order_ID, ?::text FROM C_Order ORDER BY 1', params: [mark] };
      const { rows } = succeeded(await send(crowded, 'POST /api/ai/query', { as, body, agent: connection }));
      assert.deepEqual(
        rows,
        ids.map((id) => [id, mark]),
      );
    }
  }
  await Promise.all(Array.from({ length: 64 }, (_, number) => client(number)));
  assert.equal(await crowded.stop(), 0);
});

// The kernel's word on where a server listens, in hexadecimal.
function addressOf({ url }) {
  const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, '0');
  return readFileSync('/proc/net/tcp', 'utf8').match(new RegExp(`(\\w+):${port} 0+:0000 0A`))[1];
}

test('it listens on loopback, and warns of any other address', async (t) => {
  assert.equal(addressOf(server), '0100007F');
  assert.doesNotMatch(server.log.join('\n'), /warning/);
  const open = await serveFor(t, ['--listen', '0.0.0.0']);
  assert.equal(addressOf(open), '00000000');
  assert.match(open.log[0], /warning: 0.0.0.0 is not a loopback address.*passwords travel in clear/);
});

test('a port that is taken is an error', async () => {
  await assert.rejects(serve(['--port', new URL(server.url).port]), /cannot listen.*in use/);
});

test('TLS', async (t) => {
  const directory = mkdtempSync(`${tmpdir()}/tls.`);
  t.after(() => rmSync(directory, { recursive: true }));
  function certificate(name) {
    const [cert, key] = [`${directory}/${name}.crt`, `${directory}/${name}.key`];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
    const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
    execFileSync('openssl', [...request.split(' '), ...rest], { stdio: 'ignore' });
    return { cert, key };
  }
  const { cert, key } = certificate('server');
  const secure = await serveFor(t, ['--tls-cert', cert, '--tls-key', key]);
  const ca = readFileSync(cert);

  await t.test('serves with the certificate, from version 1.2', async () => {
    assert.equal(succeeded(await whoami(secure, north, { ca })).agent, north.name);
    succeeded(await whoami(secure, north, { ca, maxVersion: 'TLSv1.2' }));
    const old = { ca, minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
    await assert.rejects(whoami(secure, north, old), { code: /ECONNRESET|EPROTO/ });
  });
  await t.test('does not answer in clear', async () => {
    await assert.rejects(whoami({ url: secure.url.replace('https', 'http') }, north));
    assert.equal(await secure.stop(), 0);
  });
  await t.test('does not start with files that are of no use', async (each) => {
    const start = (...files) => serveFor(each, ['--tls-cert', files[0], '--tls-key', files[1]]);
    writeFileSync(`${directory}/empty`, '');
    await assert.rejects(start(cert, `${directory}/missing`), /could not read .*No such file/);
    await assert.rejects(start(`${directory}/empty`, key), /could not read .*empty": it is empty/);
    await assert.rejects(start(cert, certificate('other').key), /may not fit/);
    await assert.rejects(serveFor(each, ['--tls-cert', cert]), /go together/);
  });
});

test('Host must be loopback, or be allowed', async () => {
  for (const host of ['localhost', 'LOCALHOST:1', '127.0.0.1:8089', '[::1]:8089', 'erp.test', 'erp.test:443']) {
    assert.equal(await statusFor({ as: north, headers: { host } }), 200, host);
  }
  for (const host of ['other.test', 'localhost.other.test', 'localhost:1@other.test', '127.0.0.10', 'erp.test.x']) {
    assert.equal(await statusFor({ as: north, headers: { host } }), 403, host);
  }
  assert.equal(await statusFor({ as: north, setHost: false }), 403);
  refused(await send(server, 'GET /api/ai/openapi.json', { headers: { host: 'other.test' } }), 403, /Host/);
});

test('Origin must be absent, loopback, or allowed', async () => {
  for (const origin of ['http://localhost:3000', 'https://127.0.0.1', 'https://app.test']) {
    assert.equal(await statusFor({ as: north, headers: { origin } }), 200, origin);
  }
  for (const origin of ['null', 'http://app.test', 'https://app.test.x', 'http://localhost.x', 'https://erp.test']) {
    assert.equal(await statusFor({ as: north, headers: { origin } }), 403, origin);
  }
});

test('no token reaches the log', () => {
  assert.deepEqual(server.log, [`ai-gateway: listening on ${server.url}`]);
});
