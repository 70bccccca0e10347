// Company sign-on's guards, against a provider that misbehaves on request. sign_on_browser.test.mjs has a real one.
import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { agent, sql } from './harness.mjs';
import { query } from './http_client.mjs';
import { CLIENT_ID, CLIENT_SECRET, encode, mockProvider, newKey } from './mock_provider.mjs';
import { admit, personalToken, servePortal } from './portal.mjs';

const provider = await mockProvider();
const servers = [];
after(() => Promise.all([provider.stop(), ...servers.map((each) => each.stop())]));

async function gateway({ issuer = provider.issuer, secret = CLIENT_SECRET, options = [] } = {}) {
  const oidc = ['--oidc-issuer', issuer, '--oidc-client-id', CLIENT_ID];
  servers.push(await servePortal([...oidc, ...options], { AI_GATEWAY_OIDC_CLIENT_SECRET: secret }));
  return servers.at(-1);
}

sql('SELECT drop_agent(name) FROM agent WHERE admitted; TRUNCATE identity, invitation');
admit('North Sales');
admit('South Sales');
sql(`SELECT bind_identity('North Rep', '${provider.issuer}', 'north')`);

// Each test has a server of its own, and so its own allowance of failures.
let server;
beforeEach(async () => {
  provider.plan = {};
  server = await gateway();
});

const unescape = (html) => html.replace(/&#(\d+);/g, (all, code) => String.fromCharCode(code));

// A browser's cookies, without the browser. It follows no redirect.
class Visitor {
  constructor(cookies = []) {
    this.cookies = new Map(cookies);
  }

  async open(url, form) {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const response = await fetch(new URL(url, server.url), { redirect: 'manual', headers: { cookie }, ...post });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = line.match(/^([^=]+)=([^;]*)/);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const html = await response.text();
    return { status: response.status, location: response.headers.get('location'), html, text: unescape(html) };
  }

  // Presses the button on a page.
  async start(page = '/sign-in') {
    const { text } = await this.open(page);
    const fields = [...text.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((match) => match.slice(1));
    return this.open('/sign-in/company', fields);
  }

  // The URL with which the provider sends the browser back.
  async callback(page) {
    const started = await this.start(page);
    assert.equal(started.status, 303, started.text);
    return new URL((await fetch(started.location, { redirect: 'manual' })).headers.get('location'));
  }

  async isSignedIn() {
    return (await this.open('/')).status === 200;
  }
}

async function signOn(plan = {}, page = undefined) {
  provider.plan = { ...plan, claims: { sub: 'north', ...plan.claims } };
  const visitor = new Visitor();
  return { ...(await visitor.open(await visitor.callback(page))), visitor };
}

async function accepted(outcome, name = 'North Rep') {
  assert.equal(outcome.status, 303, outcome.text);
  assert.match((await outcome.visitor.open('/')).text, new RegExp(name));
}

const lastFailure = () =>
  JSON.parse(
    sql("SELECT details FROM audit_administration WHERE act = 'sign_in_failed' ORDER BY created DESC LIMIT 1"),
  );

async function refused(outcome, reason) {
  assert.equal(outcome.status, 403, `${reason}: ${outcome.text}`);
  assert.match(outcome.text, reason);
  assert.equal(await outcome.visitor.isSignedIn(), false);
  const audited = lastFailure();
  assert.match(audited.reason, reason);
  assert.equal(audited.address, '127.0.0.1');
}

const invite = (person) => JSON.parse(sql(`SELECT invite_person('${person}', '${server.url}')`)).link;
const failsWith = (statement, message) => assert.throws(() => sql(statement), message);

test('a bound identity signs in, and goes on to a page of this site only', async () => {
  const outcome = await signOn({}, '/sign-in?next=/calls');
  await accepted(outcome);
  assert.equal(outcome.location, '/calls');
  assert.equal((await signOn({}, '/sign-in?next=//elsewhere.example')).location, '/');
  assert.match((await new Visitor().start(`/sign-in?next=/${'x'.repeat(3000)}`)).text, /too long to keep/);
  assert.equal((await new Visitor().open('/sign-in/company', { next: '/' })).status, 403);
});

test('the claims', async () => {
  const now = Math.floor(Date.now() / 1000);
  for (const claims of [
    { aud: [CLIENT_ID] },
    { aud: ['other', CLIENT_ID], azp: CLIENT_ID },
    { iat: now - 300, nbf: now - 300 },
    { iat: now + 60, nbf: now + 60 },
  ]) {
    await accepted(await signOn({ claims }));
  }
  for (const [claims, reason] of [
    [{ iss: `${provider.issuer}/another-tenant` }, /another issuer/],
    [{ iss: undefined }, /another issuer/],
    [{ aud: 'other' }, /another application/],
    [{ aud: { only: CLIENT_ID } }, /another application/],
    [{ aud: ['other', CLIENT_ID] }, /another application/],
    [{ azp: 'other' }, /another application/],
    [{ nonce: 'another' }, /another sign-in/],
    [{ nonce: undefined }, /another sign-in/],
    [{ exp: now - 180 }, /has expired/],
    [{ exp: undefined }, /when it is valid/],
    [{ iat: now - 1000 }, /too long ago/],
    [{ iat: `${now}` }, /when it is valid/],
    [{ iat: now + 600 }, /not valid yet/],
    [{ nbf: now + 600 }, /not valid yet/],
    [{ sub: '' }, /no subject/],
    [{ sub: 'north\0' }, /malformed/],
    [{ sub: 'NORTH' }, /not yet linked/],
  ]) {
    await refused(await signOn({ claims }), reason);
  }
});

test('the signature', async () => {
  const first = provider.key.jwk;
  const forged = newKey('first');
  const weak = newKey('weak', 'rsa', { modulusLength: 1024 });
  const curve = newKey('curve', 'ec', { namedCurve: 'P-256' });
  const rotated = { ...forged, jwk: { ...forged.jwk, kid: 'second' } };
  const changeSubject = (token) => {
    const [header, claims, signature] = token.split('.');
    return [header, encode({ ...JSON.parse(Buffer.from(claims, 'base64url')), sub: 'north' }), signature].join('.');
  };

  for (const plan of [
    {},
    { header: { alg: 'PS256' } },
    { header: { alg: 'ES256' }, key: curve, keys: [first, curve.jwk] },
    { keys: [{ ...first, alg: 'RS256' }] },
    { header: { kid: undefined }, keys: [rotated.jwk, first] },
    { key: rotated, keys: [first, rotated.jwk] },
  ]) {
    await accepted(await signOn(plan));
  }
  for (const [plan, reason] of [
    [{ keys: [rotated.jwk] }, /fits none/],
    [{ keys: [] }, /fits none/],
    [{ keys: [{ ...first, keys: [] }], key: forged }, /fits none/],
    [{ key: forged }, /fits none/],
    [{ key: forged, header: { jwk: forged.jwk } }, /fits none/],
    [{ key: weak, keys: [weak.jwk] }, /fits none/],
    [{ keys: [{ ...first, use: 'enc' }] }, /fits none/],
    [{ keys: [{ ...first, alg: 'RS512' }] }, /fits none/],
    [{ claims: { sub: 'someone' }, rewrite: changeSubject }, /fits none/],
    [{ rewrite: (token) => token.replace(/[^.]*$/, '') }, /fits none/],
    [{ header: { alg: 'none' } }, /not signed with RSA or ECDSA/],
    [{ header: { alg: 'HS256' } }, /not signed with RSA or ECDSA/],
    [{ header: { crit: ['b64'] } }, /extension/],
    [{ rewrite: (token) => `${token}.more` }, /malformed/],
    [{ rewrite: () => undefined }, /holds no ID token/],
  ]) {
    await refused(await signOn(plan), reason);
  }
});

test('an answer serves once, in the browser that asked', async () => {
  provider.plan = { claims: { sub: 'north' } };
  const [visitor, other] = [new Visitor(), new Visitor()];
  const answer = await visitor.callback();
  const copy = new Visitor(visitor.cookies);
  const opening = async (who, url) => ({ ...(await who.open(url)), visitor: who });

  await refused(await opening(other, answer), /not started in this browser/);
  const own = await other.callback();
  await refused(await opening(other, answer), /not started in this browser/);
  own.searchParams.set('code', answer.searchParams.get('code'));
  await refused(await opening(other, own), /invalid_grant/);
  await refused(await opening(visitor, answer.href.replace(/&state=.*/, '')), /not started in this browser/);

  await accepted(await opening(visitor, answer));
  assert.match((await visitor.open(answer)).text, /or is over/);
  await refused(await opening(copy, answer), /used already/);
});

test('another process can take the answer', async () => {
  provider.plan = { claims: { sub: 'north' } };
  const visitor = new Visitor();
  const answer = await visitor.callback();
  answer.port = new URL((await gateway({ options: ['--public-url', server.url] })).url).port;
  await accepted({ ...(await visitor.open(answer)), visitor });
});

test("the provider's answer, and its name in it", async () => {
  async function answering(fields, discovery) {
    provider.plan = { claims: { sub: 'north' }, discovery };
    const visitor = new Visitor();
    return { ...(await visitor.open(`${await visitor.callback()}&${new URLSearchParams(fields)}`)), visitor };
  }
  await accepted(await answering({ iss: provider.issuer }));
  await refused(await answering({ iss: 'https://elsewhere.example' }), /not from the company's provider/);
  await refused(await answering({ error: 'access_denied' }), /did not sign you in: access_denied/);
  await refused(await answering({ error: 'Call 555 0100' }), /it gave no code/);

  server = await gateway();
  const namesItself = { authorization_response_iss_parameter_supported: true };
  await refused(await answering({}, namesItself), /not from the company's provider/);
});

test('discovery, and the client secret', async () => {
  for (const [discovery, problem] of [
    [{ issuer: `${provider.issuer}/{tenantid}` }, /names another issuer/],
    [{ authorization_endpoint: 'javascript:alert(1)' }, /no usable authorization_endpoint/],
    [{ jwks_uri: undefined }, /no usable jwks_uri/],
  ]) {
    provider.plan = { discovery };
    const outcome = await new Visitor().start();
    assert.equal(outcome.status, 502);
    assert.match(outcome.text, problem);
  }
  await accepted(await signOn());
  assert.equal(provider.authentication, 'basic');

  server = await gateway({ issuer: `${provider.issuer}/` });
  await accepted(await signOn({ discovery: { token_endpoint_auth_methods_supported: ['client_secret_post'] } }));
  assert.equal(provider.authentication, 'post');

  server = await gateway({ secret: 'another' });
  await refused(await signOn(), /status 401, invalid_client/);
});

test('an e-mail address binds nobody, and a stranger is told what to ask for', async () => {
  const email = sql("SELECT email FROM ad_user WHERE name = 'North Rep'");
  const outcome = await signOn({ claims: { sub: '<b>new</b>', email, email_verified: true, name: 'North Rep' } });
  await refused(outcome, /not yet linked/);
  assert.match(outcome.text, /ask your administrator.*subject is <b>new<\/b>/);
  assert.doesNotMatch(outcome.html, /<b>/);
  assert.equal(lastFailure().subject, '<b>new</b>');
  await refused(await signOn({ claims: { sub: email, email, email_verified: false } }), /not yet linked/);

  sql("SELECT bind_identity('General Manager', 'https://elsewhere.example', 'manager')");
  await refused(await signOn({ claims: { sub: 'manager' } }), /not yet linked/);
  sql("SELECT unbind_identity('General Manager')");
});

test('the ERP decides who may come in', async () => {
  for (const [person, reason] of [
    ['Alpine Rep', /none of your ERP roles is admitted/],
    ['Locked User', /is locked/],
    ['Former Employee', /not active/],
  ]) {
    sql(`SELECT bind_identity('${person}', '${provider.issuer}', '${person}')`);
    await refused(await signOn({ claims: { sub: person } }), reason);
    failsWith(`SELECT invite_person('${person}', '${server.url}')`, /could not sign in/);
  }
  agent('sign_on_bot', 'North Sales');
  for (const person of ['System', 'SuperUser', sql("SELECT ad_user_id FROM agent WHERE name = 'sign_on_bot'")]) {
    failsWith(`SELECT bind_identity('${person}', '${provider.issuer}', 'x')`, /nobody can sign in as/);
    failsWith(`SELECT invite_person('${person}', '${server.url}')`, /nobody can sign in as/);
  }
  failsWith(`SELECT bind_identity('South Rep', '${provider.issuer}/', 'north')`, /belongs to another ERP user/);
  failsWith("SELECT bind_identity('South Rep', 'login.example.com', 'x')", /is not an issuer/);
  failsWith(`SELECT portal_sign_in_with_identity('${provider.issuer}', 'north', 'n')`, /is not a portal/);
});

test('an invitation binds one identity, once', async () => {
  const south = { claims: { sub: 'south' } };
  const withdrawn = invite('South Rep');
  const link = invite('South Rep');
  assert.match((await new Visitor().open(withdrawn)).text, /was withdrawn/);
  assert.equal(sql(`SELECT count(*) FROM invitation i WHERE i::text ~ '${link.slice(-64)}'`), '0');

  // None of these uses it up.
  assert.match((await new Visitor().open(link)).text, /South Rep/);
  await refused(await signOn({ claims: { aud: 'other' } }, link), /another application/);
  await refused(await signOn({}, link), /belongs to another ERP user/);

  const late = new Visitor();
  const answer = await late.callback(link);
  await accepted(await signOn(south, link), 'South Rep');
  provider.plan = { claims: { sub: 'latecomer' } };
  await refused({ ...(await late.open(answer)), visitor: late }, /has been used/);
  assert.equal((await new Visitor().open(link)).status, 403);

  // A new account takes the place of the old one.
  const before = await signOn(south);
  await accepted(before, 'South Rep');
  await accepted(await signOn({ claims: { sub: 'south anew' } }, invite('South Rep')), 'South Rep');
  assert.equal(await before.visitor.isSignedIn(), false);
  await refused(await signOn(south), /not yet linked/);
});

test('an invitation expires', async () => {
  provider.plan = { claims: { sub: 'cover' } };
  const link = invite('Holiday Cover');
  const visitor = new Visitor();
  const answer = await visitor.callback(link);
  sql('UPDATE invitation SET expires = now()');
  await refused({ ...(await visitor.open(answer)), visitor }, /has expired/);
  assert.equal((await visitor.open(link)).status, 403);
  failsWith(`SELECT invite_person('Holiday Cover', '${server.url}', '31 days')`, /1 minute to 30 days/);
  failsWith("SELECT invite_person('Holiday Cover', 'ai.example.com')", /not the gateway's URL/);
});

test('one call invites all who are still to be invited', async () => {
  const inviting = (more = '') => sql(`SELECT name, link FROM invite_people(' ${server.url}/mcp '${more})`);
  const names = (rows) => rows.replace(/\|.*/g, '').split('\n');
  const waiting = ['General Manager', 'Holiday Cover', 'Past Cover'];
  assert.deepEqual(names(inviting()), waiting);
  assert.equal(inviting(), '');

  const again = inviting(', again => true');
  assert.deepEqual(names(again), waiting);
  await accepted(await signOn({ claims: { sub: 'manager' } }, again.match(/http\S+/)[0]), 'General Manager');
});

test("unbinding ends all that person's sign-ins, and no other's", async () => {
  const [north, manager] = [await signOn(), await signOn({ claims: { sub: 'manager' } })];
  const token = personalToken('General Manager');
  const link = invite('General Manager');
  assert.equal((await query(server, token, 'SELECT 1')).status, 200);

  sql("SELECT unbind_identity('General Manager')");
  assert.equal(await manager.visitor.isSignedIn(), false);
  assert.equal((await query(server, token, 'SELECT 1')).status, 401);
  assert.equal((await new Visitor().open(link)).status, 403);
  await refused(await signOn({ claims: { sub: 'manager' } }), /not yet linked/);
  await accepted(north);
  failsWith("SELECT unbind_identity('General Manager')", /has no identity/);
});

test('failures from one address are throttled', async () => {
  let failures = 0;
  while (failures < 500 && (await new Visitor().open('/sign-in/callback')).status === 403) failures++;
  assert.ok(failures >= 60 && failures < 500, `${failures}`);
});
