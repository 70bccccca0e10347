// From a question to its table and chart, in the view of MCP Apps under the official bridge.
/* global Chart, document, window, getComputedStyle */
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { openView } from './apps_host.mjs';
import { launchBrowser } from './browser.mjs';
import { agent, serve, sql } from './harness.mjs';
import { connect, overHttp, overStdio } from './mcp-clients.mjs';

const manager = agent('apps_manager', 'Harbor Manager');
sql("SELECT grant_draft('apps_manager', 'C_Order')");
let browser, client, tools, uri, html, page, view, show, problems;

before(async () => {
  [browser, { client }] = await Promise.all([launchBrowser(), connect('sdk', overStdio(manager))]);
  ({ tools } = await client.listTools());
  uri = tools.find(({ name }) => name === 'ai_secure_query')._meta.ui.resourceUri;
  html = (await client.readResource({ uri })).contents[0].text;
  ({ page, view, show, problems } = await openView(browser, html));
});
after(() => Promise.all([browser.close(), client.close()]));

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  await show(result);
  return JSON.parse(result.content[0].text);
}
const ask = (sql, rest) => call('ai_secure_query', { sql, ...rest });
const showText = (text) => show({ content: [{ type: 'text', text }] });
const column = (number) => view.locator(`td:nth-child(${number})`).allTextContents();
const sortBy = (name) => view.getByRole('button', { name, exact: true }).dispatchEvent('click');
const shown = () => view.locator('body').innerText();
const chart = () =>
  view.evaluate(() => {
    const chart = Chart.getChart(document.querySelector('canvas'));
    const series = Object.fromEntries(chart.data.datasets.map(({ label, data }) => [label, data]));
    return { kind: `${chart.config.type} ${chart.options.indexAxis}`, labels: chart.data.labels, series };
  });

describe('the server', () => {
  test('gives the same view over HTTP, in both eras, and asks for no network', async (t) => {
    const server = await serve();
    t.after(server.stop);
    for (const library of ['legacy', 'modern']) {
      const other = await connect(library, overHttp(manager, server));
      const { contents } = await other.client.readResource({ uri });
      const _meta = { ui: { prefersBorder: true } };
      assert.deepEqual(contents, [{ uri, mimeType: 'text/html;profile=mcp-app', text: html, _meta }]);
      assert.deepEqual((await other.client.listTools()).tools, tools);
      await other.close();
    }
  });

  test('closes every tool that writes to views', () => {
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint);
    assert.ok(writers.some(({ name }) => name === 'ai_draft'));
    for (const { name, _meta } of writers) assert.deepEqual(_meta.ui, { visibility: ['model'] }, name);
  });

  test('sends one text block, within the size that it tells Claude Code', async () => {
    const dense = `SELECT ${Array(12).fill('n * 1234.5678')} FROM generate_series(1, 1000) n`;
    const { content, ...rest } = await client.callTool({
      name: 'ai_secure_query',
      arguments: { sql: dense, max_rows: 1000 },
    });
    assert.deepEqual([content.length, rest], [1, { isError: false }]);
    assert.ok(content[0].text.length > 55000);
    for (const name of ['ai_secure_query', 'ai_measure', 'ai_price']) {
      const { _meta } = tools.find((tool) => tool.name === name);
      assert.ok(content[0].text.length <= _meta['anthropic/maxResultSizeChars'], name);
    }
  });
});

describe('the table', () => {
  test('keeps every digit, and sorts by every digit', async () => {
    await ask(`SELECT * FROM (VALUES (9007199254740993.10), (NULL), (-0.000000000000000000012), (9007199254740993.09),
      (10), (9.5), (-1234567.80), (9007199254740993.11)) v(amount)`);
    const asSent = await column(1);
    const large = ['09', '10', '11'].map((cents) => `9,007,199,254,740,993.${cents}`);
    const rising = ['-1,234,567.80', '-0.000000000000000000012', '9.5', '10', ...large];
    await sortBy('amount');
    assert.deepEqual(await column(1), [...rising, '']);
    await sortBy('amount');
    assert.deepEqual(await column(1), [...rising.toReversed(), '']);
    await sortBy('amount');
    assert.deepEqual(await column(1), asSent);
  });

  test('shows keys, years, days, floats and JSON as they are', async () => {
    await ask(`SELECT 1000001 AS C_Order_ID, 2025 AS year, '2025-03-01'::timestamp AS day, x::float8, false AS flag,
      json_build_array(12345678901234567890.10) FROM (VALUES ('1e300'), ('NaN'), ('-2.5e-7'), ('3')) v(x)`);
    const first = await view.locator('tbody tr:first-child td').allTextContents();
    assert.deepEqual(first, ['1000001', '2025', '2025-03-01', '1e+300', 'false', '[12345678901234567890.10]']);
    await sortBy('x');
    assert.deepEqual(await column(4), ['-2.5e-07', '3', '1e+300', 'NaN']);
  });

  test('shows a time after a blank', async () => {
    await ask("SELECT '2025-03-01 13:05'::timestamp AS created");
    assert.deepEqual(await column(1), ['2025-03-01 13:05:00']);
  });

  test('leaves text as text', async () => {
    const texts = ['<img src=x onerror=alert(1)></script>', 'https://example.invalid/', '"1.10" Grüße 日本'];
    await ask('SELECT unnest(ARRAY[$1, $2, $3, $4]::text[]) AS "<b>name</b>"', { params: [...texts, 'a\u202e01'] });
    assert.deepEqual(await column(1), [...texts, 'a\ufffd01']);
    assert.equal(await view.locator('th').textContent(), '<b>name</b>');
    assert.equal(await view.locator('#answer :is(img, b, a)').count(), 0);
  });

  test('comes with warnings and limits, or says why there is none', async () => {
    const { warnings } = await ask('SELECT sum(i.GrandTotal) FROM C_Invoice i JOIN C_InvoiceLine USING (C_Invoice_ID)');
    for (const { message, hint } of warnings)
      assert.ok((await view.locator('#answer').textContent()).includes(message + hint));
    await ask('SELECT Name FROM C_BPartner', { max_rows: 2 });
    assert.match(await shown(), /Not everything is shown[^]*2 rows/);
    await ask('SELECT 1 WHERE false');
    assert.match(await shown(), /No rows/);
    await ask('SELECT 1 / 0');
    assert.match(await shown(), /division by zero/i);
    await call('ai_whoami', {});
    assert.match(await shown(), /not a table/);
    await showText('Saved to a file');
    assert.match(await shown(), /cannot be shown here/);
  });
});

describe('the chart', () => {
  test('has a figure by month, from the left', async () => {
    const { rows, currency } = await call('ai_measure', { measures: ['sales'], by: ['month'], order_by: 'sales desc' });
    rows.sort(([a], [b]) => a.localeCompare(b));
    const labels = rows.map(([month]) => month);
    assert.deepEqual(await chart(), { kind: 'bar x', labels, series: { sales: rows.map((row) => row.at(-1)) } });
    assert.match(await shown(), new RegExp(`amounts in ${currency}`));
  });

  test('follows the order of the table and the chosen amount, and says what it leaves out', async () => {
    await ask("SELECT n AS M_Product_ID, 'P' || n AS name, n AS qty, -n AS net FROM generate_series(1, 20) n");
    await sortBy('net');
    await view.getByLabel('Amount to draw').selectOption('net');
    const { kind, labels, series } = await chart();
    assert.deepEqual([kind, labels.length, labels[0], series.net[0]], ['bar y', 15, 'P20', -20]);
    assert.match(await shown(), /first 15 of 20/);
  });

  test('has a series for each value of a second column, and a line for many periods', async () => {
    await ask("SELECT * FROM (VALUES ('N', 2025, 1), ('S', 2024, 2), ('N', 2024, 3)) v(org, year, total)");
    assert.deepEqual(await chart(), { kind: 'bar x', labels: ['2024', '2025'], series: { N: [3, 1], S: [2, null] } });
    await ask("SELECT '2025-01-01'::date + n AS day, n FROM generate_series(1, 90) n");
    assert.equal((await chart()).kind, 'line x');
  });

  test('is left out where it would mislead', async () => {
    for (const rows of [
      "('a', 1)) v(name, total)",
      "('a', 1), ('b', 2), ('a', 3)) v(name, total)",
      "('a', 1), ('b', 2)) v(name, C_Order_ID)",
      "('EUR', 1), ('JPY', 200)) v(ISO_Code, total)",
      "('a', 'EUR', 1), ('b', 'JPY', 200)) v(name, unit, total)",
      "('a', 0.00), ('b', 0)) v(name, opening)",
      "('a', 100), ('b', 1000000)) v(name, CreatedBy)",
    ]) {
      assert.equal((await ask(`SELECT * FROM (VALUES ${rows}`)).status, 'Success');
      assert.equal(await view.locator('canvas').count(), 0, rows);
    }
  });
});

describe('the view', () => {
  test('has the client open links, or else shows the address', async () => {
    const page_url = 'https://ai.example.invalid/answers/1';
    const url = 'https://erp.example.invalid/?Record_ID=';
    const columns = [url, 'javascript:'].map((url) => ({ name: 'id', type: 'numeric', url }));
    await showText(JSON.stringify({ columns, rows: [[1000001, 2]], page_url }));
    assert.equal(await view.getByRole('link').count(), 2);
    await view.getByRole('link', { name: '1000001' }).click();
    await page.waitForFunction(() => (window.refusesLinks = window.links.length > 0));
    await view.getByRole('link', { name: 'console' }).click();
    await view.getByText(page_url).waitFor();
    assert.deepEqual(await page.evaluate(() => window.links), [`${url}1000001`, page_url]);
  });

  test("takes the client's theme, and the height that it needs", async () => {
    await ask("SELECT 'P' || n AS name, n FROM generate_series(1, 5) n");
    await page.evaluate(() => window.bridge.setHostContext({ theme: 'dark' }));
    await view.waitForFunction(() => getComputedStyle(document.body).backgroundColor === 'rgb(16, 19, 25)');
    await view.waitForFunction(() => Math.abs(window.innerHeight - document.body.offsetHeight) <= 1);
  });

  test('takes no result from another window', async () => {
    await ask("SELECT 'true' AS word");
    await view.evaluate(async () => {
      window.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/tool-cancelled' }, '*');
      await new Promise((resolve) => window.addEventListener('message', resolve, { once: true }));
    });
    assert.deepEqual(await column(1), ['true']);
  });

  test('has called no tool and broken no rule, and lets itself be closed', async () => {
    assert.deepEqual(await page.evaluate(() => window.bridge.teardownResource({})), {});
    const methods = ['initialize', 'notifications/initialized', 'notifications/size-changed', 'open-link'];
    assert.deepEqual(
      await page.evaluate(() => [...window.methods].sort().join()),
      methods.map((m) => `ui/${m}`).join(),
    );
    assert.deepEqual(problems, []);
  });
});
