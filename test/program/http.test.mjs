// The routes of "ai-gateway serve": what each gives, its status codes and headers, and the OpenAPI document.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { after, test } from 'node:test';
import { Validator } from '@seriousme/openapi-schema-validator';
import { agent, serve, sql } from './harness.mjs';
import { query, refused, send, succeeded } from './http_client.mjs';

const north = agent('http_north', 'North Sales', { other_roles: "'{South Sales}'" });
const support = agent('http_support', 'Support');
const server = await serve();
after(() => server.stop());

const api = (line, options) => send(server, line.replace(' ', ' /api/ai'), { as: north, ...options });
const get = async (path, options) => succeeded(await api(`GET ${path}`, options));
const post = async (path, body, options) => succeeded(await api(`POST ${path}`, { body, ...options }));
const inSession = (session) => ({ headers: { 'X-AI-Session': session } });
const UNLOCKED = 'C_Order_ID NOT IN (10007, 10020)';
const ordersIn = (orgs) => Number(sql(`SELECT count(*) FROM C_Order WHERE AD_Org_ID IN (${orgs}) AND ${UNLOCKED}`));
const COUNT = 'SELECT count(*) FROM C_Order';

test('a query takes sql, params, roleId and maxRows', async () => {
  assert.deepEqual((await post('/query', { sql: COUNT })).rows, [[ordersIn('110, 111, 112, 113')]]);
  assert.deepEqual((await post('/query', { sql: COUNT, roleId: 104 })).rows, [[ordersIn('121, 122')]]);
  const result = await post('/query', {
    sql: 'SELECT C_BPartner_ID FROM C_BPartner WHERE C_BPartner_ID > ? ORDER BY 1',
    params: [1002],
    maxRows: 2,
  });
  assert.deepEqual([result.rows, result.truncated], [[[1003], [1004]], true]);
  sql('SELECT verify_audit()');
  assert.equal(sql(`SELECT AIG_Agent FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = '${result.audit_id}'`), north.name);
});

test('every digit of a number is kept, on the way in and out', async () => {
  const numbers = ['9007199254740993', '12345678901234567890.123456789012345678900', '-0.10', `1${'0'.repeat(400)}`];
  const call = `{"sql": "SELECT ?::numeric, ?::numeric, ?::numeric, ?::numeric", "params": [${numbers}]}`;
  for (const [path, body] of [
    ['/query', call],
    ['/query?maxRows=1', call],
    ['/tools/execute', `{"name": "ai_secure_query", "arguments": ${call}}`],
  ]) {
    const { text } = await api(`POST ${path}`, { body });
    assert.ok(text.includes(`"rows":[[${numbers}]]`), text);
  }
});

test('text stays text', async () => {
  const text = `'); DROP TABLE x; -- "\\u0000 \\ %s \n\t Größe 😀`;
  assert.deepEqual((await post('/query', { sql: 'SELECT ?::text', params: [text] })).rows, [[text]]);
  const filter = encodeURIComponent(`Name eq '${text.replaceAll("'", "''")}'`);
  assert.deepEqual((await get(`/models/C_BPartner?$filter=${filter}`)).rows, []);
});

test('health tells more to an agent than to a stranger', async () => {
  assert.equal((await get('/health')).ready, true);
  assert.deepEqual(await get('/health', { as: null }), { status: 'Success' });
});

test('a name may have a slash, and format may be in the body or in capitals', async (t) => {
  sql(`UPDATE AD_Window SET Name = 'Goods/Services' WHERE AD_Window_ID = 2`);
  t.after(() => sql(`UPDATE AD_Window SET Name = 'Product' WHERE AD_Window_ID = 2`));
  assert.equal((await get('/metadata/window/Goods%2FServices')).name, 'Goods/Services');
  assert.ok((await get('/$metadata?Format=etags')).etag);
  const body = '{"format": "etags"}';
  assert.ok(
    JSON.parse((await api('GET /$metadata', { as: north, body, headers: { 'Content-Length': body.length } })).text)
      .etag,
  );
});

test('a table and a window are described', async () => {
  const table = await get('/metadata/table/C_Order');
  assert.equal(table.columns.find(({ name }) => name === 'C_BPartner_ID').foreign_table, 'C_BPartner');
  const some = await get('/metadata/table/c_order?columns=DocStatus,GrandTotal');
  assert.deepEqual(
    some.columns.map(({ name }) => name),
    ['DocStatus', 'GrandTotal'],
  );
  assert.equal((await get('/metadata/window/3')).name, 'Sales Order');
  const { tabs } = await get('/metadata/window/Sales%20Order?tab=Order+Line');
  assert.equal(tabs.find(({ fields }) => fields).table, 'C_OrderLine');
});

test('a chart has its data', async () => {
  const chart = await get('/context/chart/1');
  const total = chart.series.flatMap(({ points }) => points).reduce((sum, [, value]) => sum + value, 0);
  assert.equal(chart.name, 'Orders by Status');
  assert.deepEqual([[total]], (await post('/query', { sql: COUNT })).rows);
});

test('$metadata is EDMX, or what format says', async () => {
  const edmx = await api('GET /%24metadata?includeTables=C_Order');
  assert.equal(edmx.headers['content-type'], 'application/xml');
  assert.deepEqual(edmx.text.match(/(?<=<EntityType Name=")\w+/g), ['C_Order']);
  const model = await get('/$metadata?format=json&includeTables=C_Order*&excludeTables=C_Order');
  assert.deepEqual(Object.keys(model.tables), ['C_OrderLine']);
  const schemas = await get('/$metadata?$format=openapi&includeTables=C_Order');
  assert.deepEqual(Object.keys(schemas.components.schemas), ['C_Order']);
});

test('models takes OData options', async () => {
  const options = '$filter=id+lt+1005&$select=C_BPartner_ID&$orderby=C_BPartner_ID%20desc&$top=2&$skip=1';
  assert.deepEqual((await get(`/models/C_BPartner?${options}`)).rows, [[1003], [1002]]);
  const expanded = await api('GET /models/C_Order?$select=DocumentNo&$top=1&$expand=AD_Client_ID($select=Name)');
  assert.match(JSON.stringify(succeeded(expanded).rows), /Harbor Tools/);
});

test('tools are discovered, validated and executed', async () => {
  const { tools } = await post('/tools/discover');
  assert.deepEqual(tools.find(({ name }) => name === 'ai_secure_query').input_schema.required, ['sql']);
  const call = (statement) => ({ name: 'ai_secure_query', arguments: { sql: statement } });
  assert.equal((await post('/tools/validate', call(COUNT))).allowed, true);
  assert.equal((await post('/tools/validate', call('SELECT * FROM AD_ChangeLog'))).allowed, false);
  assert.deepEqual((await post('/tools/execute', call('SELECT 6 * 7'))).rows, [[42]]);
  assert.equal((await post('/tools/execute', { name: 'ai_whoami' })).agent, north.name);
});

test('every tool that is listed has a route of its own name', async () => {
  for (const { name } of (await post('/tools/discover')).tools) {
    const own = await api(`POST /tools/${name}`, { body: { nothing: 1 } });
    refused(own, 400, /no argument "nothing"/);
    assert.match(own.json.error.hint, new RegExp(`^${name} takes`));
  }
  assert.equal((await post('/tools/ai_whoami')).agent, north.name);
  assert.deepEqual((await post('/tools/ai_secure_query?maxRows=1', { sql: 'VALUES (1), (2)' })).rows, [[1]]);
  assert.equal((await post('/tools/ai_check_tool', { name: 'ai_whoami' })).allowed, true);
});

test('a published query has its route and its MCP entry at once', async (t) => {
  refused(await api('POST /tools/ai_query_doubled'), 404, /no tool/);
  sql("SELECT publish_query('doubled', 'Double it.', 'SELECT 2 * $1::integer', '[{\"name\": \"n\"}]')");
  t.after(() => sql("SELECT unpublish_query('doubled')"));
  assert.deepEqual((await post('/tools/ai_query_doubled', { n: 21 })).rows, [[42]]);
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const { result } = succeeded(await send(server, 'POST /mcp', { as: north, body }));
  assert.deepEqual(result.tools.find(({ name }) => name === 'ai_query_doubled').inputSchema.required, ['n']);
});

test('a session is opened, serves in X-AI-Session, and ends', async () => {
  const { session } = await post('/session', { roleId: 104, language: 'de_DE' });
  assert.equal((await post(`/session/${session}/validate`)).language, 'de_DE');
  assert.deepEqual((await post('/query', { sql: COUNT }, inSession(session))).rows, [[ordersIn('121, 122')]]);
  assert.deepEqual((await post('/query', { sql: COUNT })).rows, [[ordersIn('110, 111, 112, 113')]]);
  refused(await query(server, support, COUNT, inSession(session)), 403, /session/);
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'ai_whoami' } };
  const { result } = succeeded(await send(server, 'POST /mcp', { as: north, body, ...inSession(session) }));
  assert.equal(JSON.parse(result.content[0].text).role_id, 104);

  assert.equal((await post(`/session/${session}/terminate`)).closed, true);
  refused(await api(`POST /session/${session}/validate`), 403, /has been closed/);
  refused(await query(server, north, COUNT, inSession(session)), 403, /has been closed/);
});

test("a window's context is set and read in a session", async () => {
  const options = inSession((await post('/session')).session);
  refused(await api('GET /context/window/7', options), 404, /no window 7/);
  succeeded(
    await api('PUT /context/window/7', { body: { windowName: 'Business Partner', recordId: 1001 }, ...options }),
  );
  const name = sql('SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001');
  assert.ok(JSON.stringify(await get('/context/window/7', options)).includes(name));
  refused(await api('GET /context/window/7'), 400, /"session" is missing/);
});

test('X-AI-Signature speaks for a person, once and for that call', async () => {
  const as = agent('http_signed', 'North Sales', { require_signature: true });
  const { key } = JSON.parse(sql(`SELECT add_person('${as.name}', 'North Rep')`));
  let fraction = 0;
  function signed(tool, values = {}) {
    const time = `${Math.floor(Date.now() / 1000)}.${++fraction}`;
    const rest = Object.entries(values).map(([name, value]) => `${name}:${Buffer.byteLength(value)}:${value}`);
    const hmac = createHmac('sha256', key).update([as.name, 103, time, tool, ...rest, ''].join('\n'));
    return { as, headers: { 'X-AI-Signature': `103:${time}:${hmac.digest('hex')}` } };
  }

  refused(await query(server, as, COUNT), 403, /only on behalf of a person/);
  const once = signed('ai_secure_query', { params: '[1, "a"]', sql: 'SELECT ?, ?' });
  refused(await api('POST /query', { body: { sql: 'SELECT ?, ?', params: [2, 'a'] }, ...once }), 403, /signature/);
  const body = { sql: 'SELECT ?, ?', params: [1, 'a'] };
  const { audit_id: id } = await post('/query', body, once);
  sql('SELECT verify_audit()');
  assert.equal(sql(`SELECT CreatedBy FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = '${id}'`), '103');
  refused(await api('POST /query', { body, ...once }), 403, /signature/);

  await get('/models/C_Order?$top=1', signed('ai_search_records', { table_name: 'C_Order', top: '1' }));
  const edmx = await api('GET /$metadata', signed('ai_model_metadata', { format: 'edmx' }));
  assert.equal(edmx.status, 200, edmx.text);

  const { session } = await post('/session', undefined, signed('ai_open_session'));
  const self = await post('/tools/execute', { name: 'ai_whoami' }, { as, ...inSession(session) });
  assert.equal(self.person.id, 103);
});

for (const path of ['/metadata/table/C_BPartner', '/metadata/window/1', '/$metadata', '/$metadata?format=json']) {
  test(`${path} has an ETag that follows the dictionary and the caller`, async () => {
    const { etag, 'cache-control': caching } = (await api(`GET ${path}`)).headers;
    const again = (tags, as = north) => api(`GET ${path}`, { as, headers: { 'If-None-Match': tags } });
    assert.equal(caching, 'private, no-cache');
    for (const tags of [etag, `"other", ${etag.slice(2)}`, '*']) {
      const reply = await again(tags);
      assert.deepEqual([reply.status, reply.text, reply.headers.etag], [304, '', etag]);
    }
    assert.equal((await again('"other"')).status, 200);
    assert.equal((await again(etag, support)).status, 200);
    assert.equal((await again(etag, { token: `${north.name}:wrong` })).status, 401);

    const column =
      "ColumnName = 'Rating' AND AD_Table_ID = (SELECT AD_Table_ID FROM AD_Table WHERE TableName = 'C_BPartner')";
    sql(`UPDATE AD_Column SET IsActive = 'N' WHERE ${column}`);
    try {
      assert.equal((await again(etag)).status, 200);
    } finally {
      sql(`UPDATE AD_Column SET IsActive = 'Y' WHERE ${column}`);
    }
  });
}

test('business data is never cached, and HEAD has no body', async () => {
  const { headers, status, text } = await api('HEAD /models/C_Order');
  assert.deepEqual([status, text, headers.etag], [200, '', undefined]);
  assert.deepEqual([headers['cache-control'], headers['x-content-type-options']], ['no-store', 'nosniff']);
});

for (const [status, line, body, message] of [
  [400, 'POST /query', undefined, /"sql" is missing/],
  [400, 'POST /query', '{"sql": "SELEC 1"}', /syntax error/],
  [400, 'POST /query', '{"sql": "SELECT * FROM nothing"}', /does not exist/],
  [400, 'POST /query', '{"sql": "SELECT 1", "limit": 1}', /no argument "limit"/],
  [400, 'POST /query', '{"sql": ', /not JSON/],
  [400, 'POST /query', '{"sql": "SELECT 1"} {}', /not JSON/],
  [400, 'POST /query', '["SELECT 1"]', /not a JSON object/],
  [400, 'POST /query', '{"sql": "SELECT 1", "sql": "SELECT 2"}', /same key twice/],
  [400, 'POST /query', '{"sql": "SELECT 1\\u0000 + 1"}', /u0000/],
  [400, 'POST /query', Buffer.from('{"sql": "\xff"}', 'latin1'), /not UTF-8/],
  [400, 'POST /query?sql=SELECT+2', '{"sql": "SELECT 1"}', /"sql" is given twice/],
  [400, 'POST /tools/execute', undefined, /name and arguments/],
  [400, 'POST /tools/execute', '{"name": "ai_whoami", "roleId": 104}', /name and arguments/],
  [400, 'POST /tools/execute?sql=SELECT+2', '{"name": "ai_secure_query", "arguments": {"sql": "1"}}', /given twice/],
  [400, 'PUT /context/window/1', '{"window_no": 2}', /"window_no" is given twice/],
  [400, 'GET /models/C_Order?table_name=C_Tax', undefined, /"table_name" is given twice/],
  [400, 'GET /models/C_Order?$top=1&$top=2', undefined, /"\$top" is given twice/],
  [400, 'GET /models/C_Order?$filter', undefined, /no value/],
  [400, 'GET /models/C_Order?$filter=IsSOTrx%00+and+id+eq+1', undefined, /NUL/],
  [400, 'GET /models/C_Order%00Line', undefined, /NUL/],
  [400, 'GET /models/C_Order?$filter=%ff', undefined, /UTF8/],
  [400, 'GET /models/C_Order?$select=nothing', undefined, /does not exist/],
  [400, 'GET /$metadata?format=yaml', undefined, /no format/],
  [403, 'POST /query', '{"sql": "DELETE FROM C_Order"}', /only SELECT/],
  [403, 'POST /query', '{"sql": "SELECT 1", "roleId": 101}', /not one of this agent's roles/],
  [403, 'GET /metadata/table/AD_ChangeLog', undefined, /closed/],
  [400, 'POST /tools/ai_secure_query', '{"sql": "SELECT * FROM nothing"}', /does not exist/],
  [400, 'POST /tools/ai_secure_query', '{"sql": "SELECT nothing()"}', /does not exist/],
  [404, 'POST /tools/create_agent', undefined, /no tool/],
  [404, 'GET /nothing', undefined, /no such route/],
  [404, 'GET /models/', undefined, /no such route/],
  [404, 'GET /models/C_Order/1', undefined, /no record 1/],
  [404, 'GET /models/C_Order/1/2/3', undefined, /no such route/],
  [404, 'GET /models/nothing', undefined, /does not exist/],
  [404, 'GET /metadata/table/nothing', undefined, /does not exist/],
  [404, 'GET /metadata/window/999', undefined, /no window/],
  [404, 'GET /context/chart/999', undefined, /chart/],
  [404, 'POST /tools/execute', '{"name": "pg_sleep"}', /no tool/],
]) {
  test(`${status} for ${line} ${body ?? ''}`.trim(), async () => refused(await api(line, { body }), status, message));
}

test('429 says when to come back', async () => {
  const as = agent('http_hasty', 'North Sales', { calls_per_minute: 2 });
  succeeded(await query(server, as, COUNT));
  succeeded(await query(server, as, COUNT));
  const { status, headers, json } = await query(server, as, COUNT);
  assert.deepEqual([status, headers['retry-after']], [429, String(json.error.retry_after)]);
  assert.ok(json.error.retry_after >= 1 && json.error.retry_after <= 61);
  succeeded(await query(server, north, COUNT));
});

// Each route, with a request that succeeds in a session. The last ends the session.
const ROUTES = {
  'GET /openapi.json': {},
  'GET /health': {},
  'POST /query': { body: { sql: 'SELECT ?', params: [1], roleId: 103, maxRows: 1 } },
  'GET /metadata/table/{tableName}': { part: 'C_Order', query: 'detail=full&columns=DocStatus&top=1&skip=0' },
  'GET /metadata/window/{windowId}': { part: 3, query: 'tab=Order' },
  'PUT /context/window/{windowNo}': {
    part: 1,
    body: {
      windowName: 'Product',
      tab: 'Product',
      recordId: 1001,
      filter: 'IsActive',
      selection: [1001],
      variables: {},
    },
  },
  'GET /context/window/{windowNo}': { part: 1, query: 'top=1' },
  'GET /context/chart/{chartId}': { part: 1 },
  'GET /$metadata': { query: 'format=edmx&includeTables=C_Order*&excludeTables=C_Order' },
  'GET /models/{tableName}': {
    part: 'C_Order',
    query: '$filter=IsSOTrx&$select=DocumentNo&$orderby=DocumentNo&$top=1&$skip=1&$expand=C_OrderLine&$count=true',
  },
  'GET /models/{tableName}/$count': { part: 'C_Order', query: '$filter=IsSOTrx' },
  'GET /models/{tableName}/{id}': { part: ['M_Product', 1001], query: '$select=Name&$expand=AD_Client_ID' },
  'GET /models/{tableName}/{id}/{column}': { part: ['M_Product', 1001, 'Name'] },
  'POST /tools/discover': {},
  'POST /tools/validate': { body: { name: 'ai_whoami', arguments: {} } },
  'POST /tools/execute': { body: { name: 'ai_whoami', arguments: {} } },
  'POST /export': { body: { name: 'ai_secure_query', arguments: { sql: 'SELECT 1' } } },
  'POST /tools/{name}': { part: 'ai_whoami' },
  'POST /session': { body: { roleId: 103, language: 'de_DE', context: {}, minutes: 5 }, alone: true },
  'POST /session/{id}/validate': {},
  'POST /session/{id}/terminate': {},
};

test('the OpenAPI document is valid', async () => {
  assert.deepEqual(await new Validator().validate(await get('/openapi.json', { as: null })), { valid: true });
});

test('the OpenAPI document has the routes, with their parameters, bodies, types and security', async () => {
  const { paths, security } = await get('/openapi.json');
  const operations = new Map(
    Object.entries(paths).flatMap(([path, item]) =>
      Object.entries(item).map(([method, each]) => [`${method.toUpperCase()} ${path.replace('/api/ai', '')}`, each]),
    ),
  );
  const short = [...operations.keys()].filter((route) => !route.startsWith('POST /tools/ai_'));
  assert.deepEqual(short.sort(), Object.keys(ROUTES).sort());

  const { session } = await post('/session');
  for (const [route, { part = session, query = '', body, alone }] of Object.entries(ROUTES)) {
    const { parameters = [], requestBody, responses, ...operation } = operations.get(route);
    const named = (place) => parameters.filter((each) => each.in === place).map(({ name }) => name);
    assert.deepEqual(named('path'), route.match(/(?<={)\w+/g) ?? [], route);
    assert.deepEqual(named('query'), [...new URLSearchParams(query).keys()], route);
    const properties = requestBody?.content['application/json'].schema.properties ?? {};
    assert.deepEqual(Object.keys(properties), Object.keys(body ?? {}), route);
    for (const [name, { type }] of Object.entries(properties)) {
      const actual = Array.isArray(body[name]) ? 'array' : typeof body[name];
      assert.equal(type, actual.replace('number', 'integer'), `${route}: ${name}`);
    }

    const parts = [part].flat();
    const line = `${route.replace(/{\w+}/g, () => parts.shift())}?${query}`;
    const ways = operation.security ?? security;
    const isOpen = ways.length === 0 || ways.some((way) => !('agent' in way));
    const stranger = await api(line, { as: null, body });
    assert.equal(stranger.status, isOpen ? 200 : 401, route);
    assert.ok(stranger.status in responses, route);

    const reply = await api(line, { body, ...(!alone && inSession(session)) });
    succeeded(reply);
    assert.ok(reply.headers['content-type'].split(';')[0] in responses[200].content, route);
    assert.equal('etag' in reply.headers, 304 in responses, route);
  }
});

test('405 allows the methods that the OpenAPI document has', async () => {
  for (const [path, item] of Object.entries((await get('/openapi.json')).paths)) {
    const { status, headers } = await send(server, `DELETE ${path.replace(/{\w+}/g, '1')}`, { as: north });
    assert.deepEqual([status, headers.allow], [405, Object.keys(item).join(', ').toUpperCase()], path);
  }
});
