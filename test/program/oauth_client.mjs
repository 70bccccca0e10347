// An assistant that knows only the server's URL: the official MCP client, with a callback on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';

// A web server on loopback that ends with the test "t". Gives its origin.
export async function listen(t, handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

// It discovers and registers. Open its "authorizationUrl" in a browser, sign in, consent(), and then connect().
// With "clientMetadataUrl" it offers that as its id.
export async function assistant(t, url, { name = 'Test Assistant', clientMetadataUrl } = {}) {
  let called;
  const callback = new Promise((resolve) => (called = resolve));
  const origin = await listen(t, (request, response) => {
    called(new URL(request.url, origin).searchParams);
    response.end('You can close this window.');
  });

  const saved = {};
  const provider = {
    redirectUrl: `${origin}/callback`,
    clientMetadataUrl,
    clientMetadata: { client_name: name, redirect_uris: [`${origin}/callback`], token_endpoint_auth_method: 'none' },
    state: () => 'the state',
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: (to) => void (saved.authorizationUrl = to.href),
  };
  const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider: provider });
  const newClient = () => new Client({ name, version: '1' });

  const first = newTransport();
  await assert.rejects(newClient().connect(first), UnauthorizedError);

  async function connect() {
    const answer = await callback;
    assert.equal(answer.get('state'), 'the state');
    await first.finishAuth(answer);
    const client = newClient();
    await client.connect(newTransport());
    t.after(() => client.close());

    const tool = async (toolName, args) =>
      JSON.parse((await client.callTool({ name: toolName, arguments: args })).content[0].text);
    return { client, tool, query: (sql) => tool('ai_secure_query', { sql }) };
  }
  return { authorizationUrl: saved.authorizationUrl, callback, saved, connect };
}

// On the consent page. Without a role's name it leaves the choice as it is.
export async function consent(page, role) {
  if (role) await page.getByRole('radio', { name: role }).check();
  await page.getByRole('button', { name: 'Allow' }).click();
}
