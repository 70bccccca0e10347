// Conveniences only: every page works without this file.

const readersTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
for (const time of document.querySelectorAll('time')) {
  time.title = time.textContent;
  time.textContent = readersTime.format(new Date(time.dateTime));
}

for (const block of document.querySelectorAll('pre.copy')) {
  const code = block.querySelector('code');
  const button = Object.assign(document.createElement('button'), { type: 'button', textContent: 'Copy' });
  button.setAttribute('aria-live', 'polite');
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = 'Selected';
    }
  });
  button.addEventListener('blur', () => (button.textContent = 'Copy'));
  block.append(button);
}
