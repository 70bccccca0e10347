// The official MCP clients, connected to the program in each way that they can be.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as SdkClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as SdkStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as SdkHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const info = { name: 'test', version: '1' };
const v2 = { Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport };

// "call" hides that the packages take a request's options in different places.
export const libraries = {
  sdk: {
    create: () => new SdkClient(info),
    call: (client, params, options) => client.callTool(params, undefined, options),
    Stdio: SdkStdio,
    Http: SdkHttp,
  },
  legacy: {
    create: () => new Client(info),
    call: (client, params, options) => client.callTool(params, options),
    ...v2,
  },
  modern: {
    create: () => new Client(info, { versionNegotiation: { mode: 'auto' } }),
    call: (client, params, options) => client.callTool(params, options),
    ...v2,
  },
};

// "server" is an entry of a client's configuration: a command, or a URL.
export async function connect(library, server) {
  const { create, call, Stdio, Http } = libraries[library];
  const client = create();
  await client.connect(
    server.url ? new Http(new URL(server.url), { requestInit: { headers: server.headers } }) : new Stdio(server),
  );

  // Gives the envelope, with the text that it was read from.
  async function tool(name, args, options) {
    const { content, isError } = await call(client, { name, arguments: args }, options);
    return { ...JSON.parse(content[0].text), text: content[0].text, isError };
  }
  const query = (sql, rest, options) => tool('ai_secure_query', { sql, ...rest }, options);
  return { client, tool, query, close: () => client.close() };
}

export function overStdio(agent, options = [], env = {}) {
  return { command: 'ai-gateway', args: ['mcp', ...options], env: { ...agent.env, ...env } };
}

export function overHttp(agent, server) {
  return { url: new URL('/mcp', server.url).href, headers: { Authorization: `Bearer ${agent.token}` } };
}
