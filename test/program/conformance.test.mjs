// The official MCP conformance scenarios that need no fixture tool, against /mcp.
// $NODE_22 is a Node.js of version 22 or later, which that suite needs.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { agent, serve } from './harness.mjs';

const LISTS = ['tools-list', 'resources-list', 'prompts-list', 'dns-rebinding-protection'];
const SCENARIOS = {
  '2025-11-25': [...LISTS, 'server-initialize', 'ping'],
  '2026-07-28': [...LISTS, 'server-stateless', 'caching', 'http-header-validation', 'sep-2164-resource-not-found'],
};

// How a check says that it needs one of the suite's fixture tools.
const NEEDS_FIXTURE = /^Not testable: server does not list the diagnostic tool/;

const { token } = agent('conformance', 'Harbor Manager');
const server = await serve();
const scratch = mkdtempSync(join(tmpdir(), 'conformance.'));

// The suite cannot send a token, so this adds one, and changes nothing else.
const proxy = createServer((asked, reply) => {
  const headers = [...asked.rawHeaders, 'Authorization', `Bearer ${token}`];
  const forwarded = request(server.url + asked.url, { method: asked.method, headers }, (answer) =>
    answer.pipe(reply.writeHead(answer.statusCode, answer.rawHeaders)),
  );
  asked.pipe(forwarded.on('error', () => reply.destroy()));
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');

after(async () => {
  proxy.close();
  await server.stop();
  rmSync(scratch, { recursive: true });
});

async function checksOf(scenario, version) {
  const output = join(scratch, version, scenario);
  const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
  const options = ['server', '--url', url, '--scenario', scenario, '--spec-version', version, '-o', output];
  await once(
    spawn(process.env.NODE_22, ['test/node_modules/.bin/conformance', ...options], { stdio: 'ignore' }),
    'exit',
  );
  return JSON.parse(readFileSync(join(output, readdirSync(output)[0], 'checks.json')));
}

const skip = !process.env.NODE_22 && 'it needs Node.js 22, or micromamba to install it';
for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${scenario}, ${version}`, { skip }, async () => {
      const checks = await checksOf(scenario, version);
      const failures = checks.filter(
        ({ status, errorMessage }) => status === 'FAILURE' && !NEEDS_FIXTURE.test(errorMessage),
      );
      assert.deepEqual(
        failures.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
        [],
      );
      assert.ok(checks.some(({ status }) => status === 'SUCCESS'));
    });
  }
}
