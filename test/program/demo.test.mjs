// The configuration that scripts/demo prints, as an official client takes it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { connect } from './mcp-clients.mjs';

test("the demo's configuration works as pasted, until the demo is stopped", async (t) => {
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

  demo.kill();
  await exited;
  assert.equal(existsSync(erp.env.PGHOST), false);
});
