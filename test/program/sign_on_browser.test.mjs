// From a bare URL to a query: the official MCP client, Chromium, and npm's oidc-provider as the company's provider.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { launchBrowser, openPage, press } from './browser.mjs';
import { sql } from './harness.mjs';
import { CLIENT_ID, CLIENT_SECRET } from './mock_provider.mjs';
import { assistant, consent } from './oauth_client.mjs';
import { admit, servePortal } from './portal.mjs';

async function gatewayWithProvider(t) {
  const provider = spawn(process.env.NODE_22, ['test/program/real_provider.mjs', CLIENT_ID, CLIENT_SECRET], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  t.after(() => provider.stdin.end());
  const lines = createInterface(provider.stdout)[Symbol.asyncIterator]();
  const issuer = (await lines.next()).value;

  const options = ['--oidc-issuer', issuer, '--oidc-client-id', CLIENT_ID];
  const server = await servePortal(options, { AI_GATEWAY_OIDC_CLIENT_SECRET: CLIENT_SECRET });
  t.after(server.stop);
  provider.stdin.write(`${server.url}/sign-in/callback\n`);
  assert.equal((await lines.next()).value, 'ready');
  return server;
}

async function signOn(page, login) {
  await press(page, 'with your company account');
  await page.getByLabel('Login').fill(login);
  return press(page, 'Log in');
}

const skip = !process.env.NODE_22 && 'it needs Node.js 22, or micromamba to install it';
test('a person accepts an invitation, connects an assistant, and leaves', { skip }, async (t) => {
  const [server, browser] = await Promise.all([gatewayWithProvider(t), launchBrowser()]);
  t.after(() => browser.close());
  admit('Branch Clerk');
  const heading = (page) => page.getByRole('heading', { level: 1 }).textContent();
  const ai = await assistant(t, `${server.url}/mcp`);

  const early = await openPage(browser, server.url);
  await early.goto(ai.authorizationUrl);
  assert.equal(await early.getByLabel('Password').count(), 0);
  assert.equal((await signOn(early, 'clerk-4711')).status(), 403);
  assert.match(await heading(early), /not yet linked/);

  // The provider knows this browser by now, and sends it straight back.
  await early.goto(JSON.parse(sql(`SELECT invite_person('Boston Clerk', '${server.url}')`)).link);
  assert.equal(await heading(early), 'Welcome, Boston Clerk');
  assert.equal((await press(early, 'with your company account')).url(), `${server.url}/`);
  assert.equal(sql('SELECT subject FROM identity WHERE ad_user_id = 105'), 'clerk-4711');

  const page = await openPage(browser, server.url);
  await page.goto(ai.authorizationUrl);
  await signOn(page, 'clerk-4711');
  await consent(page);
  const { query } = await ai.connect();

  const orders = 'SELECT count(*) AS n FROM C_Order';
  const inBoston = Number(sql(`${orders} WHERE AD_Org_ID = 111`));
  const result = await query(orders);
  assert.ok(inBoston > 0 && inBoston < Number(sql(orders)));
  assert.deepEqual(result.rows.flatMap(Object.values), [inBoston]);
  assert.equal(sql(`SELECT ad_user_id FROM aig_queryaudit WHERE aig_queryaudit_uu = '${result.audit_id}'`), '105');

  sql("SELECT unbind_identity('Boston Clerk')");
  await assert.rejects(query(orders), { code: 'invalid_grant' }); // it is refused, and so is its refresh token
});
