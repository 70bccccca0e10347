// Usage: node real_provider.mjs CLIENT_ID CLIENT_SECRET
//
// npm's oidc-provider as a company's provider; it needs Node 22. Prints its issuer, reads the gateway's redirect URI
// from a line of its input, and serves until that ends. Whatever login is typed on its page becomes the subject.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { newKey } from './mock_provider.mjs';

const [clientId, clientSecret] = process.argv.slice(2);
const server = createServer();
await once(server.listen(0, '127.0.0.1'), 'listening');

// To a browser, "localhost" is another site than the gateway's 127.0.0.1, as a real provider is.
const issuer = `http://localhost:${server.address().port}`;
console.log(issuer);

const input = createInterface(process.stdin).on('close', () => process.exit());
const [redirectUri] = await once(input, 'line');
const provider = new Provider(issuer, {
  clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [redirectUri] }],
  jwks: { keys: [newKey().privateKey.export({ format: 'jwk' })] },
  pkce: { required: () => true },
  findAccount: (context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  features: { devInteractions: { enabled: false } }, // its own pages load a font from the Internet
});

async function interact(request, response) {
  if (request.method === 'GET') {
    const page = '<form method="post"><label>Login <input name="login"></label><button>Log in</button></form>';
    return response.writeHead(200, { 'content-type': 'text/html' }).end(page);
  }
  const accountId = new URLSearchParams(await text(request)).get('login');
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
server.on('request', (request, response) =>
  (request.url.startsWith('/interaction/') ? interact : serve)(request, response),
);
console.log('ready');
