// An OpenID Connect provider that does as a test tells it, right or wrong. It signs anyone in without asking.
import { constants, createHash, createHmac, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const CLIENT_ID = 'gateway';
export const CLIENT_SECRET = 'a secret: with+signs&so%on';

export const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

// As Entra's, its JWK has no "alg".
export function newKey(kid, type = 'rsa', options = { modulusLength: 2048 }) {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  return { privateKey, publicKey, jwk: { ...publicKey.export({ format: 'jwk' }), kid, use: 'sig' } };
}

function signature(alg, input, { privateKey, publicKey }) {
  if (alg === 'none') return Buffer.alloc(0);
  if (alg === 'HS256') {
    const secret = publicKey.export({ format: 'pem', type: 'spki' });
    return createHmac('sha256', secret).update(input).digest();
  }
  const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
  const key = { key: privateKey, dsaEncoding: 'ieee-p1363', ...(alg.startsWith('PS') && pss) };
  return sign(`sha${alg.slice(2)}`, Buffer.from(input), key);
}

// Its "plan" may have claims and header, to merge into the ID token; key, to sign with; rewrite, a function from the
// token to another; keys, to publish; and discovery, to merge into that document. A code may be redeemed any number of
// times, so that the gateway's own guard against a replay is what a test meets.
export async function mockProvider() {
  const key = newKey('first');
  const grants = new Map();
  const provider = { key, plan: {} };

  function idToken({ nonce }) {
    const { plan, issuer } = provider;
    const now = Math.floor(Date.now() / 1000);
    const signer = plan.key ?? key;
    const header = { alg: 'RS256', kid: signer.jwk.kid, ...plan.header };
    const claims = { iss: issuer, aud: CLIENT_ID, iat: now, exp: now + 300, nonce, ...plan.claims };
    const input = `${encode(header)}.${encode(claims)}`;
    const token = `${input}.${signature(header.alg, input, signer).toString('base64url')}`;
    return plan.rewrite ? plan.rewrite(token) : token;
  }

  function isClient(request, form) {
    const basic = request.headers.authorization?.replace('Basic ', '');
    const [id, secret] = basic
      ? atob(basic).split(':').map(decodeURIComponent)
      : [form.get('client_id'), form.get('client_secret')];
    provider.authentication = basic ? 'basic' : 'post';
    return id === CLIENT_ID && secret === CLIENT_SECRET;
  }

  const server = createServer(async (request, response) => {
    const { issuer, plan } = provider;
    const url = new URL(request.url, issuer);
    const answer = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

    if (url.pathname === '/.well-known/openid-configuration') {
      const endpoints = { authorization_endpoint: `${issuer}/auth?policy=staff`, token_endpoint: `${issuer}/token` };
      return answer({ issuer, ...endpoints, jwks_uri: `${issuer}/keys`, ...plan.discovery });
    }
    if (url.pathname === '/keys') return answer({ keys: plan.keys ?? [key.jwk] });
    if (url.pathname === '/auth') {
      const grant = Object.fromEntries(url.searchParams);
      const code = randomUUID();
      grants.set(code, grant);
      const location = `${grant.redirect_uri}?${new URLSearchParams({ code, state: grant.state })}`;
      return response.writeHead(302, { location }).end();
    }

    const form = new URLSearchParams(await text(request));
    const grant = grants.get(form.get('code'));
    const challenge = createHash('sha256').update(`${form.get('code_verifier')}`);
    if (!isClient(request, form)) return answer({ error: 'invalid_client' }, 401);
    if (grant?.code_challenge !== challenge.digest('base64url') || grant.redirect_uri !== form.get('redirect_uri')) {
      return answer({ error: 'invalid_grant' }, 400);
    }
    return answer({ token_type: 'Bearer', access_token: 'unused', id_token: idToken(grant) });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  provider.issuer = `http://127.0.0.1:${server.address().port}`;
  provider.stop = () => server.close().closeAllConnections();
  return provider;
}
