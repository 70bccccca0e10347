// The view's side of MCP Apps, version 2026-01-26. All it ever asks of the client is to open a link.
/* global showAnswer */
'use strict';

const root = document.documentElement;
const [answer, page, address] = ['answer', 'page', 'address'].map((id) => document.getElementById(id));
const waiting = new Map();
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');

// Gives the whole response, which has a result or an error.
function request(method, params) {
  send({ id: ++lastId, method, params });
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

function say(textContent) {
  answer.replaceChildren(Object.assign(document.createElement('p'), { className: 'muted', textContent }));
}

function showResult({ content }) {
  page.hidden = address.hidden = true;
  try {
    const { text } = content.find(({ type }) => type === 'text');
    const { page_url } = JSON.parse(text);
    page.hidden = !/^https?:\/\//i.test(page_url);
    if (!page.hidden) page.firstChild.href = page_url;
    showAnswer(answer, text);
    if (!answer.hasChildNodes()) say('This result is not a table. The assistant has it.');
  } catch (error) {
    // A client may put a pointer in place of a large result, and an old browser cannot keep every digit.
    say(`This result cannot be shown here (${error.message}). The assistant has it.`);
  }
}

function followTheme({ theme } = {}) {
  if (!theme) return;
  root.style.colorScheme = theme;
  dispatchEvent(new Event('themechange'));
}

const notifications = new Map([
  ['ui/notifications/tool-result', showResult],
  ['ui/notifications/tool-cancelled', () => say('The question was cancelled.')],
  ['ui/notifications/host-context-changed', followTheme],
]);

addEventListener('message', ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== '2.0') return;
  const { id, method, params } = data;
  if (method === undefined) {
    waiting.get(id)?.(data);
    waiting.delete(id);
  } else if (id === undefined) notifications.get(method)?.(params);
  else if (method === 'ping' || method === 'ui/resource-teardown') send({ id, result: {} });
  else send({ id, error: { code: -32601, message: 'there is no such method' } });
});

// The client's sandbox opens no window.
addEventListener('click', async (event) => {
  const url = event.target.closest('a')?.href;
  if (!url) return;
  event.preventDefault();
  const { result } = await request('ui/open-link', { url });
  address.textContent = `The assistant did not open the link. Its address is ${url}`;
  address.hidden = Boolean(result) && !result.isError;
});

request('ui/initialize', {
  protocolVersion: '2026-01-26',
  appInfo: { name: 'ai_gateway', version: root.dataset.version },
  appCapabilities: { availableDisplayModes: ['inline'] },
}).then(({ result }) => {
  followTheme(result?.hostContext);
  send({ method: 'ui/notifications/initialized' });
  new ResizeObserver(() => {
    const height = Math.ceil(root.getBoundingClientRect().height);
    send({ method: 'ui/notifications/size-changed', params: { height } });
  }).observe(root);
});
