// ai_price gives the same answer by MCP and by HTTP. The rules of pricing are tested in sql/prices.sql.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agent, useOwnDatabase } from './harness.mjs';
import { refused, send, serveFor, succeeded } from './http_client.mjs';
import { connect, overStdio } from './mcp-clients.mjs';

useOwnDatabase('prices', 'test/sample/prices.sql');

const accountant = agent('prices_accountant', 'Junior Accountant');
const question = { partner: 'Delta Roofing', product: 'claw hammer', quantity: 3, date: '2025-06-01' };
const figures = ({ price, tax_amount, total }) => [price, tax_amount, total];

test('by MCP, where it is in the default list', async (t) => {
  const { client, close } = await connect('sdk', overStdio(accountant));
  t.after(close);
  assert.ok((await client.listTools()).tools.some(({ name }) => name === 'ai_price'));
  const { content } = await client.callTool({ name: 'ai_price', arguments: question });
  assert.deepEqual(figures(JSON.parse(content[0].text)), [18, 5.4, 59.4]);
});

test('by HTTP, where a hidden component is a refusal', async (t) => {
  const server = await serveFor(t);
  const post = (body) => send(server, 'POST /api/ai/tools/ai_price', { as: accountant, body });
  assert.deepEqual(figures(succeeded(await post(question))), [18, 5.4, 59.4]);
  refused(await post({ ...question, product: 'Table Saw' }), 403, /a component that you cannot read/);
});
