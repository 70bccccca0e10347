// Two passwords of one agent, over HTTP.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agent, sql } from './harness.mjs';
import { query, send, serveFor, succeeded } from './http_client.mjs';

test('both tokens are the one agent until the old one ends', async (t) => {
  const server = await serveFor(t, []);
  const old = agent('rotation_bot', 'North Sales');
  const whoami = (as) => send(server, 'POST /api/ai/tools/execute', { as, body: { name: 'ai_whoami' } });
  succeeded(await whoami(old));

  const { login, password } = JSON.parse(sql(`SELECT rotate_password('${old.name}', overlap => '1 day')`));
  const renewed = { token: `${login}:${password}` };
  for (const as of [old, renewed]) assert.equal(succeeded(await whoami(as)).agent, old.name);
  assert.equal((await whoami({ token: `${login}:${old.password}` })).status, 401);

  sql(`SELECT alter_agent('${old.name}', clear => '{old_password}')`);
  assert.equal((await query(server, old, 'SELECT 1')).status, 401);
  succeeded(await query(server, renewed, 'SELECT 1'));
});
