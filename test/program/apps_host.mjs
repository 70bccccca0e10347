// A client with MCP Apps: the official bridge in a page, and the view in a sandbox under the specification's policy.
/* global document, window */
import { buildSync } from 'esbuild';

const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

const [bridge] = buildSync({
  stdin: { contents: "export * from '@modelcontextprotocol/ext-apps/app-bridge'", resolveDir: import.meta.dirname },
  bundle: true,
  globalName: 'apps',
  write: false,
}).outputFiles;

// Runs in the page. It keeps the methods that the view sends, and the links that it asks for.
async function embed([html, theme]) {
  const { AppBridge, PostMessageTransport } = window.apps;
  const frame = document.querySelector('iframe');
  const capabilities = { openLinks: {}, serverTools: {} };
  const bridge = new AppBridge(null, { name: 'test', version: '1' }, capabilities, { hostContext: { theme } });
  Object.assign(window, { bridge, methods: new Set(), links: [], refusesLinks: false });
  window.addEventListener('message', ({ data }) => data.method && window.methods.add(data.method));
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onopenlink = async ({ url }) => (window.links.push(url), { isError: window.refusesLinks });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  await new Promise((resolve) => {
    bridge.oninitialized = resolve;
    frame.srcdoc = html;
  });
}

// "problems" collects the errors of both pages, among them whatever the policy has blocked.
export async function openView(browser, html, { theme = 'light', ...options } = {}) {
  const page = await browser.newPage(options);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.setContent('<body style="margin:0"><iframe sandbox="allow-scripts" style="border:0;width:100%;height:0">');
  await page.addScriptTag({ content: bridge.text });
  const guarded = html.replace('<head>', `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  await page.evaluate(embed, [guarded, theme]);

  // Messages arrive in order, so the result is shown once the ping is answered.
  const show = (result) =>
    page.evaluate(async (result) => {
      await window.bridge.sendToolInput({ arguments: {} });
      await window.bridge.sendToolResult(result);
      await window.bridge.request({ method: 'ping' });
    }, result);
  return { page, view: page.frames()[1], show, problems };
}
