// What MCP's instructions and prompts send a model to, through the official client and over HTTP.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { agent, serve } from './harness.mjs';
import { send, succeeded } from './http_client.mjs';
import { connect, overHttp, overStdio } from './mcp-clients.mjs';

const as = agent('guided', 'Harbor Manager');
const server = await serve();
const stdio = await connect('sdk', overStdio(as));
const streamed = await connect('modern', overHttp(as, server));
after(async () => {
  await Promise.all([stdio.close(), streamed.close()]);
  await server.stop();
});

const ways = {
  'MCP on stdio': stdio.tool,
  'MCP over HTTP': streamed.tool,
  HTTP: async (name, body) => succeeded(await send(server, `POST /api/ai/tools/${name}`, { as, body })),
};

test('the instructions and prompts name only tools that are listed, and lead to ai_find and to warnings', async () => {
  const { client } = stdio;
  const listed = (await client.listTools()).tools.map(({ name }) => name);
  const texts = [client.getInstructions()];
  for (const { name, arguments: wanted } of (await client.listPrompts()).prompts)
    texts.push((await client.getPrompt({ name, arguments: { [wanted[0].name]: 'x' } })).messages[0].content.text);

  for (const name of texts.join().match(/\bai_\w+/g)) assert.ok(listed.includes(name), name);
  for (const text of texts) assert.match(text, /warnings/);
  for (const lesson of [/ai_measure/, /ai_find/, /ai_record_history/, /'CO', 'CL' and 'RE' count/])
    assert.match(texts[0], lesson);
});

for (const [way, tool] of Object.entries(ways)) {
  test(`${way}: a partner is found by a misspelt name, and has a history`, async () => {
    const { records } = await tool('ai_find', { text: 'ankhor bilders', table_name: 'null', top: 0, role_id: 0 });
    assert.deepEqual([records[0].table, records[0].id], ['C_BPartner', 1001]);
    const history = await tool('ai_record_history', { table_name: 'C_BPartner', record_id: 1007 });
    assert.match(JSON.stringify(history), /SO_CreditLimit.*250000/);
  });

  test(`${way}: a search and a warning lead to a measure, which answers`, async () => {
    assert.match(
      (await tool('ai_list_tables', { search: 'unpaid invoices' })).figures.join(),
      /ai_measure.*receivables/,
    );
    const { warnings } = await tool('ai_secure_query', { sql: 'SELECT sum(GrandTotal) FROM C_Invoice' });
    assert.match(warnings[0].hint, /ai_measure has sales/);
    const { columns, rows } = await tool('ai_measure', { measures: ['receivables'], by: ['aging'] });
    assert.deepEqual(
      columns.map(({ name }) => name),
      ['aging', 'receivables'],
    );
    assert.ok(rows.length > 0);
  });

  test(`${way}: the ERP's functions are listed`, async () => {
    assert.match(JSON.stringify((await tool('ai_list_functions', {})).functions), /invoiceopen/i);
  });

  test(`${way}: a sum over repeated rows succeeds with a warning`, async () => {
    const sql = 'SELECT sum(i.GrandTotal) FROM C_Invoice i JOIN C_InvoiceLine l ON l.C_Invoice_ID = i.C_Invoice_ID';
    const { status, isError, warnings } = await tool('ai_secure_query', { sql });
    assert.deepEqual([status, Boolean(isError)], ['Success', false]);
    assert.ok(warnings.find(({ code }) => code === 'fan_out').hint);
    assert.ok(!('warnings' in (await tool('ai_secure_query', { sql: 'SELECT count(*) FROM M_Product' }))));
  });
}
