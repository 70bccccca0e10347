// Times MCP servers on stdio through the official client. mcp_servers.py sends the plan to stdin as JSON,
// and reads the times, by round and server, from stdout.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

// Node compiles hot code as it goes, in the client and in the rivals.
const WARM_UP_CALLS = 3000;
const TURNS_A_ROUND = 10;
const CALLS_A_TURN = 100;
const STARTS_A_ROUND = 3;
const EARLY_CALLS = 500;

const { servers, questions, rounds } = await json(process.stdin);

class Session {
  asked = 0;
  log = '';

  static async open(server) {
    const session = new Session(server);
    await session.explained(session.client.connect(session.transport));
    return session;
  }

  constructor(server) {
    const [command, ...args] = server.command;
    this.server = server;
    this.client = new Client({ name: 'benchmark', version: '1' });
    this.transport = new StdioClientTransport({ command, args, env: server.env, stderr: 'pipe' });
    this.transport.stderr.on('data', (text) => (this.log += text));
  }

  explained(promise) {
    return promise.catch((cause) => {
      throw new Error(`${this.server.name} failed:\n${this.log}`, { cause });
    });
  }

  // A refusal is quick, so make sure that it is not what is being timed.
  async timeCall() {
    const [sql, answer] = questions[this.asked++ % questions.length];
    const start = performance.now();
    const result = await this.explained(this.client.callTool({ name: this.server.tool, arguments: { sql } }));
    const elapsed = performance.now() - start;
    const { text } = result.content[0];
    if (result.isError || !text.includes(JSON.stringify(answer))) {
      throw new Error(`${this.server.name} did not answer ${answer} to ${sql}: ${text}`);
    }
    return elapsed;
  }

  async timeCalls(count) {
    const times = [];
    while (times.length < count) times.push(await this.timeCall());
    return times;
  }

  residentMiB() {
    return readFileSync(`/proc/${this.transport.pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1] / 1024;
  }
}

async function timeFirstResult(server) {
  const start = performance.now();
  const session = await Session.open(server);
  await session.explained(session.client.listTools());
  await session.timeCall();
  const elapsed = performance.now() - start;
  await session.client.close();
  return elapsed;
}

async function timeEarlyCalls(server) {
  const session = await Session.open(server);
  const times = await session.timeCalls(EARLY_CALLS);
  await session.client.close();
  return times;
}

// For each rival, the times of all its turns.
async function takeTurns(rivals, turns, measure) {
  const times = rivals.map(() => []);
  for (let turn = 0; turn < turns; turn++) {
    for (const [i, rival] of rivals.entries()) times[i].push(await measure(rival));
  }
  return times.map((each) => each.flat());
}

const sessions = [];
for (const server of servers) sessions.push(await Session.open(server));
await takeTurns(sessions, 1, (session) => session.timeCall());
const mibAtFirst = sessions.map((session) => session.residentMiB());
await takeTurns(sessions, 1, (session) => session.timeCalls(WARM_UP_CALLS));

const calls = [];
const earlyCalls = [];
const starts = [];
for (let round = 0; round < rounds; round++) {
  calls.push(await takeTurns(sessions, TURNS_A_ROUND, (session) => session.timeCalls(CALLS_A_TURN)));
}
const mibAtLast = sessions.map((session) => session.residentMiB());
for (const session of sessions) await session.client.close();
for (let round = 0; round < rounds; round++) {
  starts.push(await takeTurns(servers, STARTS_A_ROUND, timeFirstResult));
  earlyCalls.push(await takeTurns(servers, 1, timeEarlyCalls));
}
console.log(JSON.stringify({ calls, earlyCalls, starts, mibAtFirst, mibAtLast }));
