// The configuration that scripts/demo prints, as an official client takes it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { connect } from './mcp-clients.mjs';

const FORM_KEY = 'a'.repeat(64);

// Gives the page that the person sees after signing in.
async function pageOf(url, path, name, password) {
  const reply = await fetch(`${url}sign-in`, {
    method: 'POST',
    redirect: 'manual',
    headers: { cookie: `aig_form_key=${FORM_KEY}` },
    body: new URLSearchParams({ form_key: FORM_KEY, name, password }),
  });
  const cookie = reply.headers.getSetCookie().map((line) => line.split(';')[0]);
  return (await fetch(`${url}${path}`, { headers: { cookie: cookie.join('; ') } })).text();
}

test("the demo's configuration and logins work as printed, until the demo is stopped", async (t) => {
  const demo = spawn('scripts/demo', ['--stay'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(demo, 'exit');
  t.after(() => demo.kill());
  let output = '';
  for await (const line of createInterface(demo.stdout)) {
    output += `${line}\n`;
    if (line.includes('Ctrl-C')) break;
  }
  const { erp } = JSON.parse(output.match(/^\{$.*^\}$/ms)[0]).mcpServers;

  const { query, close } = await connect('sdk', erp);
  t.after(close);
  const { rows } = await query('SELECT DISTINCT o.Name FROM C_Invoice JOIN AD_Org o USING (AD_Org_ID) ORDER BY 1');
  assert.deepEqual(rows, [['Boston'], ['Chicago']]);

  const url = output.match(/The console is at (\S+)/)[1];
  const logins = [...output.matchAll(/^ {4}(.+?) +(secret-\S+) +(.+)$/gm)];
  assert.equal(logins.length, 3);
  for (const [, name, password, roles] of logins) {
    const shown = [...(await pageOf(url, 'roles', name, password)).matchAll(/<h2><bdi>(.*?)</g)];
    assert.equal(shown.map((match) => match[1]).join(', '), roles);
  }

  assert.match(await pageOf(url, 'drafts/2', 'General Manager', 'secret-password-102'), />Approve for /);

  demo.kill();
  await exited;
  await assert.rejects(fetch(url));
  assert.equal(existsSync(erp.env.PGHOST), false);
});
