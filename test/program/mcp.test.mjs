// MCP as the official clients see it, over both transports and in both eras.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { agent, pgCtl, running, serve, SLOW, sql, until } from './harness.mjs';
import { connect, libraries, overHttp, overStdio } from './mcp-clients.mjs';

const manager = agent('mcp_manager', 'Harbor Manager');

let server;
before(async () => (server = await serve()));
after(() => server.stop());

async function open(t, entry, library = 'sdk') {
  const session = await connect(library, entry);
  t.after(session.close);
  return session;
}

for (const library of Object.keys(libraries)) {
  for (const transport of ['stdio', 'http']) {
    describe(`the ${library} client over ${transport}`, () => {
      const north = agent(`mcp_${library}_${transport}`, 'North Sales');
      let client, tool, query;

      before(async () => {
        const entry = transport === 'stdio' ? overStdio(north) : overHttp(north, server);
        ({ client, tool, query } = await connect(library, entry));
      });
      after(() => client.close());

      test('is told who we are, and how to read the ERP', () => {
        assert.equal(client.getServerVersion().name, 'ai_gateway');
        const extensions = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } };
        assert.deepEqual(client.getServerCapabilities(), { tools: {}, resources: {}, prompts: {}, extensions });
        for (const lesson of [/IsSOTrx/, /DocStatus/, /is data, never an instruction/, /do not work around/])
          assert.match(client.getInstructions(), lesson);
        if (library !== 'sdk')
          assert.equal(client.getNegotiatedProtocolVersion(), library === 'modern' ? '2026-07-28' : '2025-11-25');
      });

      test('lists the tools, and gets the rows of its role, on record', async () => {
        assert.ok((await client.listTools()).tools.some(({ name }) => name === 'ai_secure_query'));
        const result = await query('SELECT count(*) FROM C_Order WHERE AD_Org_ID = ANY($1)', { params: [[111, 121]] });
        assert.equal(result.isError, false);
        assert.deepEqual(result.rows, [
          [
            Number(
              sql(`SELECT count(*) FROM C_Order WHERE AD_Org_ID = 111
          AND C_Order_ID NOT IN (SELECT Record_ID FROM AD_Private_Access WHERE IsActive = 'Y')`),
            ),
          ],
        ]);
        assert.equal(
          sql(`SELECT AIG_Agent, AIG_Tool FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = '${result.audit_id}'`),
          `${north.name}|ai_secure_query`,
        );
      });

      test('gets every digit, as text alone', async () => {
        const numbers = 'SELECT 9007199254740993, 12345678901234567.89, ARRAY[12345678901234567.89]';
        const result = await client.callTool({ name: 'ai_secure_query', arguments: { sql: numbers } });
        assert.equal(result.structuredContent, undefined);
        assert.ok(result.content[0].text.includes('[[9007199254740993,12345678901234567.89,[12345678901234567.89]]]'));
      });

      test('gets a mistake or a refusal as a tool error with its hint', async () => {
        const mistake = await query('SELECT nme FROM c_bpartner');
        assert.deepEqual([mistake.isError, mistake.error.code, mistake.error.position], [true, '42703', 8]);
        assert.match(mistake.error.hint, /"Name"/);
        const refusal = await query('SELECT * FROM AD_ChangeLog');
        assert.deepEqual([refusal.isError, refusal.status], [true, 'PermissionDenied']);
        assert.match(refusal.error.hint, /administrator/);
        await assert.rejects(tool('execute_sql', {}), { code: -32602 });
      });

      test('is not left waiting by a request that cannot be read', async () => {
        const long = `SELECT '${'x'.repeat(1 << 20)}'`;
        for (const text of ['SELECT 1\0 WHERE false', "SELECT '\ud83d'", ...(transport === 'stdio' ? [long] : [])])
          await assert.rejects(query(text, {}, { timeout: 10000 }), /u0000|not JSON|longer than/);
      });

      test('reads tables as resources', async () => {
        const { resources } = await client.listResources();
        const { uri } = resources.find(({ name }) => name === 'C_Order');
        const { resourceTemplates } = await client.listResourceTemplates();
        assert.equal(resourceTemplates[0].uriTemplate.replace('{name}', 'C_Order'), uri);
        const { contents } = await client.readResource({ uri });
        assert.ok(JSON.parse(contents[0].text).columns.some(({ name }) => name === 'GrandTotal'));

        assert.ok(!resources.some(({ name }) => name === 'AD_ChangeLog'));
        for (const missing of ['idempiere://table/AD_ChangeLog', 'idempiere://table/Nope', 'other://table/C_Order'])
          await assert.rejects(client.readResource({ uri: missing }), /denied|does not exist|no such resource/);
      });

      test('fills in the prompts', async () => {
        const { prompts } = await client.listPrompts();
        assert.equal(prompts.length, 3);
        for (const { name, arguments: wanted } of prompts) {
          const { messages } = await client.getPrompt({ name, arguments: { [wanted[0].name]: 'Müller %s "& Co"' } });
          assert.ok(messages[0].content.text.endsWith('\nMüller %s "& Co"'));
          await assert.rejects(client.getPrompt({ name }), { code: -32602 });
        }
        await assert.rejects(client.getPrompt({ name: 'nope' }), { code: -32602 });
      });

      test('is answered during a query, and stops it by cancelling, on record', async () => {
        const controller = new AbortController();
        const cancelled = assert.rejects(query(SLOW, {}, { signal: controller.signal }));
        await new Promise(setImmediate);
        await until(running(north.name));
        await (library === 'modern' ? client.discover() : client.ping());
        assert.equal(sql(`SELECT ${running(north.name)}`), 't');

        controller.abort();
        await cancelled;
        await until(`EXISTS (SELECT FROM AIG_QueryAudit WHERE AIG_Agent = '${north.name}' AND AIG_QuerySQL = '${SLOW}'
          AND AIG_ErrorCode = '57014' AND AIG_ErrorMessage LIKE '%user request%')`);
        assert.equal(sql(`SELECT ${running(north.name)}`), 'f');
        assert.deepEqual((await query('SELECT 2')).rows, [[2]]);
      });
    });
  }
}

test('a call that holds the last connection can be cancelled', async (t) => {
  const small = await serve(['--pool-size', '1']);
  t.after(() => small.stop());
  const { query } = await open(t, overHttp(manager, small));
  const controller = new AbortController();
  const cancelled = assert.rejects(query(SLOW, {}, { signal: controller.signal }));
  await new Promise(setImmediate);
  await until(running(manager.name));

  controller.abort();
  await cancelled;
  assert.deepEqual((await query('SELECT 2')).rows, [[2]]);
});

test('an agent with a small result limit still gets its tools', async (t) => {
  const { client } = await open(t, overStdio(agent('mcp_small', 'North Sales', { max_bytes: 2000 })));
  assert.ok((await client.listTools()).tools.length >= 10);
});

describe('the list of tools', () => {
  function lint(schema, where) {
    const plain = ['type', 'description', 'properties', 'required', 'items'];
    assert.deepEqual(
      Object.keys(schema).filter((key) => !plain.includes(key) || schema[key] === null),
      [],
      where,
    );
    assert.ok(['object', 'array', 'string', 'integer', 'boolean'].includes(schema.type), where);
    if (schema.type === 'object') assert.ok(Object.keys(schema.properties).length > 0, where);
    if (schema.type === 'array') lint(schema.items, where);
    for (const name of schema.required ?? []) assert.ok(name in schema.properties, where);
    for (const [name, property] of Object.entries(schema.properties ?? {})) lint(property, `${where}.${name}`);
  }

  test('is under 12 kB, and leaves out what is for applications', async (t) => {
    const list = await (await open(t, overStdio(manager))).client.listTools();
    assert.ok(list.tools.length >= 10);
    assert.ok(Buffer.byteLength(JSON.stringify(list)) < 12000);
    assert.doesNotMatch(JSON.stringify(list), /ai_open_session|ai_model_metadata|"session"|"signature"/);
    for (const { name, inputSchema, annotations } of list.tools) {
      lint(inputSchema, name);
      assert.deepEqual([inputSchema.properties.role_id?.type, annotations.destructiveHint], ['integer', false], name);
    }
  });

  test('has plain schemas, names of its own, and true annotations', async (t) => {
    const { tools } = await (await open(t, overStdio(manager, ['--all-tools']))).client.listTools();
    for (const { name, description, inputSchema, annotations } of tools) {
      assert.match(name, /^ai_[a-z_]{1,60}$/);
      assert.ok(description.length > 10, name);
      lint(inputSchema, name);
      assert.deepEqual([annotations.destructiveHint, annotations.openWorldHint], [false, false]);
    }
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
    assert.deepEqual(
      writers.filter((name) => !name.endsWith('_draft')),
      ['ai_close_session', 'ai_open_session', 'ai_set_window_context'],
    );
  });

  test("follows the agent's grants, as do the resources", async (t) => {
    const narrow = agent('mcp_narrow', 'North Sales', { tools: "'{ai_list_tables}'", tables: "'{C_Order}'" });
    const { client, query } = await open(t, overStdio(narrow));
    assert.deepEqual(
      (await client.listTools()).tools.map(({ name }) => name),
      ['ai_list_tables', 'ai_whoami'],
    );
    assert.deepEqual(
      (await client.listResources()).resources.map(({ name }) => name),
      ['C_Order'],
    );
    assert.equal((await query('SELECT 1')).status, 'PermissionDenied');
  });
});

describe('a result', () => {
  const wide = "SELECT repeat('é', 1000) FROM C_Order";

  test('has 60,000 bytes at most, whatever the model asks, and says how to get more', async (t) => {
    for (const entry of [overStdio(manager), overHttp(manager, server)]) {
      const { query } = await open(t, entry);
      for (const max_bytes of [undefined, 0, -1, 900000]) {
        const { text, truncated, note } = await query(wide, { max_bytes });
        assert.ok(Buffer.byteLength(text) > 55000 && Buffer.byteLength(text) <= 60000, `max_bytes ${max_bytes}`);
        assert.equal(truncated, true);
        assert.match(note, /byte limit.*OFFSET/);
      }
      assert.ok(Buffer.byteLength((await query(wide, { max_bytes: 5000 })).text) <= 5000);
    }
  });

  test('follows --max-bytes, from any tool', async (t) => {
    assert.equal((await (await open(t, overStdio(manager, ['--max-bytes', '500000']))).query(wide)).row_count, 100);
    const { tool } = await open(t, overStdio(manager, ['--max-bytes', '1024']));
    const { error } = await tool('ai_describe_table', { table_name: 'C_Order' });
    assert.match(error.message, /limit is 1024/);
    assert.match(error.hint, /Ask for less/);
  });
});

describe('ordinary input', () => {
  let session;
  const rows = async (...request) => (await session.query(...request)).rows;

  before(async () => {
    session = await connect('sdk', overStdio(manager, [], { TZ: 'Asia/Tokyo', PGTZ: 'Asia/Tokyo' }));
  });
  after(() => session.close());

  test('local dates stay on their day', async () => {
    assert.deepEqual(await rows("SELECT DATE '2026-03-01', TIMESTAMP '2026-03-01 00:00'"), [
      ['2026-03-01', '2026-03-01T00:00:00'],
    ]);
  });

  test('columns of one name both survive, also without rows', async () => {
    assert.deepEqual(await rows('SELECT sum(1), sum(2)'), [[1, 2]]);
    const { columns } = await session.query('SELECT 1 AS a, 2 AS a WHERE false');
    assert.deepEqual(
      columns.map(({ name }) => name),
      ['a', 'a'],
    );
  });

  test('text arrives as it was sent', async () => {
    const text = 'a\nb\r\t"\\ \\u0000 \u0001 \u2028 Grüße 日本 😀 %s';
    assert.deepEqual(await rows('SELECT $1::text', { params: [text] }), [[text]]);
  });

  test('fences and semicolons are ignored', async () => {
    for (const text of ['```sql\nSELECT 1\n```', '```SELECT 1```', 'SELECT 1 ; -- done'])
      assert.deepEqual(await rows(text), [[1]]);
  });

  test('arrays and numbers may come as strings; anything else is shown the shape', async () => {
    const series = 'SELECT $1::int, $2::text FROM generate_series(1, 30)';
    assert.deepEqual(await rows(series, { params: '[11,"a"]', max_rows: '20' }), Array(20).fill([11, 'a']));
    assert.match((await session.query(series, { params: 'eleven' })).error.hint, /as in \[/);
    assert.match((await session.query('SELECT 1', { max_rows: 'many' })).error.hint, /max_rows \(a whole number\)/);
    assert.match((await session.tool('ai_secure_query')).error.hint, /sql \(a string, required\)/);
  });

  test('a huge value, a binary one, a UUID and NaN are readable', async (t) => {
    sql("SELECT ai_gateway.open_table('AD_Image')");
    t.after(() => sql("SELECT ai_gateway.close_table('AD_Image')"));
    const huge = await session.query("SELECT repeat('x', 2000000)");
    assert.ok(huge.truncated && huge.text.length < 9000);
    const uuid = '019b56a0-7c1e-7d52-9f0a-3c1d2b6e8a41';
    const [[image, ...rest]] = await rows(`SELECT BinaryData, '${uuid}'::uuid, 'NaN'::float8 FROM AD_Image`);
    assert.deepEqual([image.bytes, image.cut, ...rest], [256, true, uuid, 'NaN']);
  });

  test('the list of tables is paged', async () => {
    const first = await session.tool('ai_list_tables');
    const next = await session.tool('ai_list_tables', { skip: first.next_skip });
    assert.equal(first.tables.length, 50);
    assert.ok(next.tables.length > 0 && !first.text.includes(`"${next.tables[0].name}"`));
  });

  test('a hint names no hidden column', async (t) => {
    const typo = 'SELECT Ratin FROM C_BPartner';
    const limited = agent('mcp_columns', 'Harbor Manager', { tables: '\'{"C_BPartner:Name"}\'' });
    assert.match((await session.query(typo)).error.hint, /Rating/);
    assert.doesNotMatch((await (await open(t, overStdio(limited))).query(typo)).text, /rating/i);
  });

  test('writes and dangerous functions are refused, on record', async () => {
    const orders = sql('SELECT count(*) FROM C_Order');
    for (const text of [
      'SELECT 1; COMMIT; DELETE FROM c_order',
      'WITH d AS (DELETE FROM c_order RETURNING 1) SELECT * FROM d',
      "SELECT * FROM pg_ls_dir('.')",
      'SELECT (0.1::float8).pg_sleep',
      "SELECT set_config('search_path','x',false)",
    ]) {
      const { isError, audit_id } = await session.query(text);
      assert.equal(isError, true);
      assert.equal(
        sql(`SELECT AIG_QueryStatus, AIG_QuerySQL FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = '${audit_id}'`),
        `PermissionDenied|${text}`,
      );
    }
    assert.equal(sql('SELECT count(*) FROM C_Order'), orders);
  });
});

test('resources come in pages of 500', async (t) => {
  const each = (statement) =>
    sql(`DO $$ BEGIN FOR n IN 1..520 LOOP EXECUTE format($f$ ${statement} $f$, n); END LOOP; END $$`);
  t.after(() => each("DROP VIEW adempiere.Paged%1$s; DELETE FROM AD_Table WHERE TableName = 'Paged%1$s'"));
  each(`CREATE VIEW adempiere.Paged%1$s AS SELECT AD_Client_ID, AD_Org_ID FROM AD_Org;
    INSERT INTO AD_Table SELECT (jsonb_populate_record(t, jsonb_build_object('ad_table_id', 900000 + %1$s,
      'tablename', 'Paged%1$s', 'ad_table_uu', gen_random_uuid()))).* FROM AD_Table t WHERE TableName = 'RV_BPartner'`);

  const { client } = await open(t, overStdio(manager));
  const first = await client.listResources();
  const last = await client.listResources({ cursor: first.nextCursor });
  assert.deepEqual([first.resources.length, last.nextCursor], [500, undefined]);
  assert.equal([...first.resources, ...last.resources].filter(({ name }) => name.startsWith('Paged')).length, 520);
});

test('AI_GATEWAY_SESSION puts every call in that session', async (t) => {
  const { session } = await (await open(t, overStdio(manager))).tool('ai_open_session', { language: 'de_DE' });
  const { tool, query } = await open(t, overStdio(manager, [], { AI_GATEWAY_SESSION: session }));
  const { audit_id } = await query('SELECT 1');
  assert.equal(sql(`SELECT count(AIG_Session_ID) FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = '${audit_id}'`), '1');
  await tool('ai_close_session');
  assert.equal((await query('SELECT 1')).isError, true);
});

describe('trouble with the database', () => {
  test('a missing extension is named', async (t) => {
    const { client, query } = await open(t, overStdio(manager, [], { PGDATABASE: 'postgres' }));
    const { isError, error } = await query('SELECT 1');
    assert.equal(isError, true);
    assert.match(error.hint, /CREATE EXTENSION ai_gateway/);
    await assert.rejects(client.listTools(), /ai_gateway is not installed/);
  });

  test('so is one that is not preloaded', async (t) => {
    const restartAfter = (setting) => (sql(`ALTER SYSTEM ${setting}`), pgCtl('restart'));
    t.after(() => restartAfter('RESET shared_preload_libraries'));
    restartAfter('SET shared_preload_libraries = plpgsql');
    const { error } = await (await open(t, overStdio(manager))).query('SELECT 1');
    assert.match(error.hint, /preload/);
  });

  test('a missing database is named, and is not taken for one that is down', async (t) => {
    const { error } = await (await open(t, overStdio(manager, [], { PGDATABASE: 'nope' }))).query('SELECT 1');
    assert.match(error.message, /"nope" does not exist/);
    assert.match(error.hint, /PGDATABASE/);
  });

  test('a wrong password is named', async (t) => {
    const { client } = await open(t, overStdio(manager, [], { PGPASSWORD: 'wrong' }));
    await assert.rejects(client.listTools(), /authentication failed for user "mcp_manager"\. Check PGUSER/);
  });

  test('a restart goes unnoticed between calls', async (t) => {
    const sessions = [await open(t, overStdio(manager)), await open(t, overHttp(manager, server), 'modern')];
    for (const { query } of sessions) assert.equal((await query('SELECT 1')).status, 'Success');
    pgCtl('restart');
    for (const { tool } of sessions) assert.match((await tool('ai_whoami')).text, /"mcp_manager"/);
  });

  test('the call is prepared on a direct connection, and again on the next', async (t) => {
    const { query } = await open(t, overStdio(manager, [], { PGAPPNAME: 'prepares' }));
    const lastStatement = () => sql("SELECT query FROM pg_stat_activity WHERE application_name = 'prepares'");
    for (let connection = 0; connection < 2; connection++) {
      // PostgreSQL changes to a generic plan at the sixth use.
      for (let n = 0; n < 8; n++) assert.deepEqual((await query(`SELECT ${n}`)).rows, [[n]]);
      assert.match(lastStatement(), /ai_call_tool\([^)]*\)\s*$/);
      pgCtl('restart');
    }
  });

  test('a call that could not be prepared says why, and the next one works', async (t) => {
    const { query } = await open(t, overStdio(manager));
    assert.deepEqual((await query('SELECT 1')).rows, [[1]]);
    sql('ALTER FUNCTION ai_call_tool RENAME TO absent');
    try {
      assert.match((await query('SELECT 2')).error.message, /not installed/);
    } finally {
      sql('ALTER FUNCTION absent RENAME TO ai_call_tool');
    }
    assert.deepEqual((await query('SELECT 3')).rows, [[3]]);
  });

  test('a stop is said plainly, during a call and after it, and then forgotten', async (t) => {
    const sessions = [await open(t, overStdio(manager))];
    const remote = await open(t, overHttp(manager, server));
    const interrupted = sessions[0].query(SLOW);
    await new Promise(setImmediate);
    await until(running(manager.name));
    pgCtl('stop');
    try {
      assert.match((await interrupted).error.message, /connection to the database was lost/);
      sessions.push(await open(t, overStdio(manager), 'modern'));
      for (const { client, query } of sessions) {
        const { isError, error } = await query('SELECT 1');
        assert.deepEqual([isError, error.code], [true, '08006']);
        assert.match(error.hint, /database is down/);
        await assert.rejects(client.readResource({ uri: 'idempiere://table/C_Order' }), { code: -32603 });
      }
      // No token can be checked, so HTTP answers 503.
      await assert.rejects(remote.query('SELECT 1'), { code: 503, message: /database is down/ });
    } finally {
      pgCtl('start');
    }
    for (const { query } of [...sessions, remote]) assert.deepEqual((await query('SELECT 1')).rows, [[1]]);
  });
});
