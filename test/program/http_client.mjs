// What the tests of "ai-gateway serve" share. Unlike fetch(), it can send any Host, and bytes that are no request.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { SLOW, serve, until } from './harness.mjs';

// "line" is as in "GET /api/ai/health". A body that is no string or Buffer is sent as JSON.
export async function send(server, line, { as, body, headers, ...options } = {}) {
  const [method, path] = line.split(' ');
  const request = (server.url.startsWith('https') ? https : http).request(server.url, {
    method,
    path,
    agent: false,
    headers: { ...(as && { authorization: `Bearer ${as.token}` }), ...headers },
    ...options,
  });
  request.end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  const [response] = await once(request, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  const json = text && response.headers['content-type'] === 'application/json' ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json };
}

export function query(server, as, sql, options = {}) {
  return send(server, 'POST /api/ai/query', { as, body: { sql }, ...options });
}

export function succeeded(reply) {
  assert.equal(reply.status, 200, reply.text);
  return reply.json;
}

export function refused(reply, status, message) {
  assert.equal(reply.status, status, reply.text);
  assert.match(reply.json.error.message, message);
}

// A server that ends with the test "t".
export async function serveFor(t, options, env) {
  const server = await serve(options, env);
  t.after(() => server.child.kill('SIGKILL'));
  return server;
}

// A bare connection. "closed" gives all that the server sent on it.
export async function connect(server, options = {}) {
  const socket = net.connect({ port: new URL(server.url).port, host: '127.0.0.1', ...options });
  let received = '';
  socket.on('data', (data) => (received += data)).on('error', () => {});
  const closed = new Promise((resolve) => socket.on('close', () => resolve(received)));
  await once(socket, 'connect');
  return { socket, closed };
}

export function isRunning(as) {
  return `EXISTS (SELECT FROM pg_stat_activity WHERE usename = '${as.name}' AND state = 'active')`;
}

// Starts a query that does not end by itself.
export async function startSlowQuery(server, as, options) {
  const reply = query(server, as, SLOW, options);
  await until(isRunning(as));
  return { reply };
}
