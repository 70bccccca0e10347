// What an export costs "ai-gateway serve" in memory, as a Markdown table. measure.py runs it on the sample.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import { query, send, succeeded } from '../program/http_client.mjs';
import { admit, personalToken, servePortal } from '../program/portal.mjs';

const TARGET_MIB = 10;
const invoices = (rows) => `
  SELECT n, i.DocumentNo, i.DateInvoiced, p.Name, i.Description, i.DocStatus, i.TotalLines, i.GrandTotal * n AS amount,
         md5(n::text) AS reference, repeat('é', 100) AS remark
    FROM C_Invoice i JOIN C_BPartner p USING (C_BPartner_ID), generate_series(1, ${rows}) n LIMIT ${rows}`;

admit('North Sales', { timeout: "'1 min'" });
const as = personalToken('North Rep');

console.log('\n| rows | MiB of CSV | seconds | MiB before | MiB at most | growth |\n|---|---|---|---|---|---|');
for (const rows of [1000, 100000, 250000]) {
  const server = await servePortal();
  const mib = (field) =>
    readFileSync(`/proc/${server.child.pid}/status`, 'utf8').match(`${field}:\\s*(\\d+)`)[1] / 1024;
  try {
    succeeded(await query(server, as, 'SELECT 1'));
    const before = mib('VmRSS');
    const start = performance.now();
    const body = { name: 'ai_secure_query', arguments: { sql: invoices(rows) } };
    const reply = await send(server, 'POST /api/ai/export', { as, body });
    const seconds = (performance.now() - start) / 1000;
    succeeded(reply);
    assert.equal(reply.text.split('\r\n').length, rows + 2);

    const growth = mib('VmHWM') - before;
    const figures = [reply.headers['content-length'] / 2 ** 20, seconds, before, before + growth, growth];
    const cells = [rows.toLocaleString('en'), ...figures.map((figure) => figure.toFixed(1))];
    console.log(`| ${cells.join(' | ')}${growth > TARGET_MIB ? ' **missed**' : ''} |`);
  } finally {
    await server.stop();
  }
}
