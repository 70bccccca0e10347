// Times "ai-gateway serve --public-url", and prints Markdown tables. measure.py runs it on a database with the sample.
import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

import { SLOW, agent, sql } from '../program/harness.mjs';
import { connect, query, succeeded } from '../program/http_client.mjs';
import { admit, portalEnv, servePortal } from '../program/portal.mjs';

const PEOPLE = 1000;
const FIRST_USER = 500000;
const TURNS_A_ROUND = 10;
const CALLS_A_TURN = 30;
const PROBES = 50;
const rounds = Number(process.argv[2]);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const verdict = (reached) => (reached ? '' : ' **missed**');
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function table(...header) {
  console.log();
  row(...header);
  console.log(`|${'---|'.repeat(header.length)}`);
}

// Copies of North Rep, each with the role North Sales.
function hire() {
  const copies = (name, changes, condition) => `
    INSERT INTO ${name}
    SELECT (jsonb_populate_record(t, jsonb_build_object('ad_user_id', ${FIRST_USER} + n, ${changes}))).*
      FROM ${name} t, generate_series(1, ${PEOPLE}) n WHERE ${condition};`;
  sql(
    copies('ad_user', `'name', 'Staff ' || n, 'ad_user_uu', gen_random_uuid()`, 'ad_user_id = 103') +
      copies('ad_user_roles', `'ad_user_roles_uu', gen_random_uuid()`, 'ad_user_id = 103 AND ad_role_id = 103') +
      'ANALYZE',
  );
}

function signIn(userId, count) {
  return sql(`SET search_path = ai_gateway_internal, ai_gateway, adempiere;
    SELECT issue_token(start_sign_in(${userId}, 'personal', 'benchmark', '1 day'), 'personal', '1 day')
      FROM generate_series(1, ${count}) n`)
    .split('\n')
    .map((token) => ({ token }));
}

hire();
admit('North Sales', { timeout: "'5 s'" });
const bot = agent('bench_bot', 'North Sales');
const people = signIn(`${FIRST_USER} + n`, PEOPLE);
const hogsTokens = signIn(103, 20);
sql('ANALYZE');
const server = await servePortal();
process.on('exit', () => server.child.kill());
const keptAlive = new http.Agent({ keepAlive: true });
const peakMiB = () => readFileSync(`/proc/${server.child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1024;
const memory = () => peakMiB().toFixed(1) + verdict(peakMiB() < 50);
let asked = 0;

// A refusal is quick, so make sure that it is not what is being timed.
async function timeCall(as, through) {
  const text = `SELECT DocumentNo, GrandTotal FROM C_Order WHERE C_Order_ID = ${10001 + (asked++ % 120)}`;
  const start = performance.now();
  succeeded(await query(server, as, text, { agent: through }));
  return performance.now() - start;
}

async function timeCalls(count, next, through) {
  const elapsed = [];
  while (elapsed.length < count) elapsed.push(await timeCall(next(), through));
  return elapsed;
}

async function measureCall() {
  let turn = 0;
  const rivals = {
    'an agent': () => bot,
    'one person': () => people[0],
    '1,000 people in turn': () => people[turn++ % PEOPLE],
  };
  const medians = [];
  for (const next of Object.values(rivals)) await timeCalls(PEOPLE, next, keptAlive);
  for (let round = 0; round < rounds; round++) {
    const elapsed = Object.values(rivals).map(() => []);
    for (let i = 0; i < TURNS_A_ROUND; i++)
      for (const [j, next] of Object.values(rivals).entries())
        elapsed[j].push(...(await timeCalls(CALLS_A_TURN, next, keptAlive)));
    medians.push(elapsed.map(median));
  }
  table('a call by key, over HTTP', 'ms', '/ an agent');
  for (const [j, name] of Object.keys(rivals).entries()) {
    const ratio = median(medians.map((each) => each[j] / each[0]));
    row(name, median(medians.map((each) => each[j])).toFixed(3), ratio.toFixed(2) + verdict(ratio <= 1.1));
  }
}

// Each keeps its connection open for as long as the server lets it. Node sends nothing until its event loop turns, so
// without a "pause" the first connections are silent while it opens all the others.
async function measureCrowd(name, pause) {
  const own = people.map(() => new http.Agent({ keepAlive: true }));
  const start = performance.now();
  const calls = [];
  let cutOff = 0;
  for (const [i, as] of people.entries()) {
    calls.push(
      timeCall(as, own[i]).catch((error) => {
        if (!['ECONNRESET', 'EPIPE'].includes(error.code)) throw error;
        cutOff++;
      }),
    );
    await pause?.();
  }
  await Promise.all(calls);
  const seconds = (performance.now() - start) / 1000;
  const backends = sql(`SELECT count(*) FROM pg_stat_activity WHERE usename = '${portalEnv().PGUSER}'`);
  row(name, seconds.toFixed(2), cutOff + verdict(cutOff === 0), backends, memory());
  own.forEach((each) => each.destroy());
}

// Repeats "act" in so many loops at once, while other people call on new connections.
async function measureBeside(name, loops, act) {
  const control = new AbortController();
  const { signal } = control;
  setMaxListeners(0, signal);
  const running = times(loops, async (i) => {
    while (!signal.aborted) await act(i, signal).catch(() => {});
  });
  await sleep(500);
  let turn = 0;
  const elapsed = await timeCalls(PROBES, () => people[turn++], false);
  control.abort();
  await Promise.all(running);
  row(name, median(elapsed).toFixed(1), Math.max(...elapsed).toFixed(0), memory());
}

async function hog(i, signal) {
  const reply = await query(server, hogsTokens[i % hogsTokens.length], SLOW, { signal });
  if (reply.status === 429) await sleep(reply.headers['retry-after'] * 1000, null, { signal });
}

async function stall(i, signal) {
  const { socket, closed } = await connect(server, { signal });
  socket.write('POST /mcp HTTP/1.1\r\nHost: localhost\r\n');
  await closed;
}

await measureCall();
table('1,000 people, a new connection each', 'seconds for all', 'cut off', 'database connections', 'MiB at most');
await measureCrowd('each sends as it connects', setImmediate);
await measureCrowd('all connect, then all send');
table(`${PROBES} other people's calls, beside`, 'median ms', 'slowest ms', 'MiB at most');
await measureBeside('nothing', 0);
await measureBeside("one person's 100 slow queries, with 20 tokens", 100, hog);
await measureBeside('500 stalled connections, each opened again when it is cut off', 500, stall);
keptAlive.destroy();
await server.stop();
