// Shows a tool's result to a person: warnings, a chart where one fits, and a sortable table. The console and the MCP
// view share it. It needs Chart.js, console.css and answer.css.
//
// A number stays the text that the database wrote. Only the length of a bar comes from a double.
/* global Chart */
/* exported showAnswer */
'use strict';

const showAnswer = (() => {
  const MAX_BARS = 15;
  const MAX_PERIOD_BARS = 36;
  const COLOURS = ['#4577e0', '#d9822b', '#2a9d8f', '#b05fc4', '#d1495b', '#7f8a9b', '#8fa82b', '#45b5dd'];
  const NUMBER_TYPE = /^(numeric|decimal|int|smallint|bigint|float|real|double)(?!erval)/;
  const KEY_NAME = /(^|_)(id|uu)$|^(created|updated)by$/i;
  const ORDINAL_NAME = /(^|[_ ])(year|yr|quarter|month|week|day|extract|date_part|line|seqno|no|rank|row_number)$/i;
  const PERIOD = /^\d{4}(-(\d\d|Q\d|W\d\d)|$)/;
  const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));
  const collator = new Intl.Collator(undefined, { numeric: true });

  // Children that are strings become text, never markup.
  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(Boolean));
    return element;
  }

  // Values

  const parse = (text) =>
    JSON.parse(text, (key, value, { source }) => (typeof value === 'number' ? JSON.rawJSON(source) : value));
  const isNumber = JSON.isRawJSON;
  const isPeriod = (value) => typeof value === 'string' && PERIOD.test(value);

  // What would turn the text around or go unseen is replaced by a mark.
  const visible = (text) => text.replace(/[^\P{Cc}\s]|[\p{Bidi_Control}\u200b\u2060\u{e0000}-\u{e007f}]/gu, '\ufffd');

  function textOf(value, column) {
    if (value === null) return '';
    if (column.isDays) return value.slice(0, 10);
    if (typeof value === 'string') return visible(column.isDated ? value.replace('T', ' ') : value);
    if (!isNumber(value)) return visible(JSON.stringify(value));
    if (!column.isAmount) return value.rawJSON;
    return value.rawJSON.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en'));
  }

  function decimalOf({ rawJSON }) {
    const [, whole, fraction = '', exponent = 0] = rawJSON.match(/^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i);
    return { digits: BigInt(whole + fraction), scale: fraction.length - Number(exponent) };
  }

  function compareNumbers(a, b) {
    const scale = Math.max(a.scale, b.scale);
    const [x, y] = [a, b].map((number) => number.digits * 10n ** BigInt(scale - number.scale));
    return (x > y) - (x < y);
  }

  // Either way round, numbers come before texts, and nulls last.
  function sorted(rows, column, direction) {
    const keyed = rows.map((row) => {
      const value = row[column.index];
      if (isNumber(value)) return { row, kind: 0, key: decimalOf(value) };
      return { row, kind: value === null ? 2 : 1, key: textOf(value, column) };
    });
    const compare = (a, b) => (a.kind ? collator.compare(a.key, b.key) : compareNumbers(a.key, b.key));
    return keyed.sort((a, b) => a.kind - b.kind || direction * compare(a, b)).map(({ row }) => row);
  }

  // An amount is a number that measures something, unlike a key or a year.
  function describeColumns({ columns, rows }) {
    return columns.map(({ name, type, url }, index) => {
      const values = rows.map((row) => row[index]).filter((value) => value !== null);
      const all = (test) => values.length > 0 && values.every(test);
      const isNumeric = NUMBER_TYPE.test(type) && values.some(isNumber);
      const isKey = Boolean(url) || KEY_NAME.test(name);
      const isOrdinal = ORDINAL_NAME.test(name) && all((value) => /^\d{1,4}$/.test(value.rawJSON));
      const isAmount = isNumeric && !isKey && !isOrdinal;
      const isDated = /^(date|timestamp)/.test(type);
      const isNamedPeriod = /year|quarter|month|week|day|period|date|to_char/i.test(name);
      return {
        name: visible(name),
        url,
        index,
        isNumeric,
        isKey,
        isAmount,
        isDated,
        isZero: values.every((value) => !Number(value.rawJSON)),
        isCurrency: /currency|iso_code|cursymbol/i.test(name) || all((value) => CURRENCIES.has(value)),
        isDays: isDated && all((value) => /^\d{4}-\d\d-\d\dT00:00:00$/.test(value)),
        isTime: isDated || (isNamedPeriod && (isOrdinal || all(isPeriod))),
      };
    });
  }

  // Only the gateway's own addresses become links. One in a row is ERP text, and stays text.
  function link(url, text) {
    return /^https?:\/\//i.test(url) ? make('a', { href: url, target: '_blank', rel: 'noreferrer' }, text) : text;
  }

  // The table

  function makeCell(value, column) {
    const text = textOf(value, column);
    const className = column.isNumeric ? 'number' : text.length > 80 ? 'prose long' : text.length > 24 ? 'prose' : '';
    return make('td', { className }, column.url && isNumber(value) ? link(column.url + text, text) : text);
  }

  // A heading sorts up, then down, then as the rows came.
  function makeTable(columns, rows, onSort) {
    const lineOf = (row) => make('tr', {}, ...columns.map((column) => makeCell(row[column.index], column)));
    const lines = new Map(rows.map((row) => [row, lineOf(row)]));
    const body = make('tbody', {}, ...lines.values());
    const headings = columns.map((column) => {
      const heading = make('th', { scope: 'col', className: column.isNumeric ? 'number' : '' });
      function onclick() {
        const next = { null: 'ascending', ascending: 'descending' }[heading.getAttribute('aria-sort')];
        const order = next ? sorted(rows, column, next === 'ascending' ? 1 : -1) : rows;
        for (const other of headings) other.removeAttribute('aria-sort');
        if (next) heading.setAttribute('aria-sort', next);
        body.replaceChildren(...order.map((row) => lines.get(row)));
        onSort(order);
      }
      heading.append(make('button', { type: 'button', onclick }, column.name));
      return heading;
    });
    const table = make('table', {}, make('thead', {}, make('tr', {}, ...headings)), body);
    return make('div', { className: 'scroll', tabIndex: 0, role: 'region', ariaLabel: 'Rows' }, table);
  }

  // The chart

  const labelOf = (row, columns) => columns.map((column) => textOf(row[column.index], column) || '(none)').join(' · ');
  const distinct = (rows, columns) => [...new Set(rows.map((row) => labelOf(row, columns)))];

  // A chart fits when one or two columns tell the rows apart and another measures them. It never adds rows up.
  // A financial report has totals among its parts, and amounts in several currencies share no axis.
  function planChart(result, columns) {
    const { rows } = result;
    const amounts = columns.filter((column) => column.isAmount && !column.isZero);
    const varying = columns.filter((column) => !column.isAmount && distinct(rows, [column]).length > 1);
    const named = varying.filter((column) => !column.isKey);
    const labels = named.length > 0 ? named : varying;
    if (result.report || amounts.length === 0 || varying.some((column) => column.isCurrency)) return;
    if (labels.length === 0 || labels.length > 2 || distinct(rows, labels).length < rows.length) return;

    const [axis, other] = labels.toSorted((a, b) => b.isTime - a.isTime);
    const repeats = other && distinct(rows, [axis]).length < rows.length;
    if (repeats && !other.isTime && distinct(rows, [other]).length <= COLOURS.length)
      return { amounts, axis: [axis], series: [other], isTime: axis.isTime };
    if (repeats && axis.isTime && !other.isTime) return;
    return { amounts, axis: labels, series: [], isTime: labels.every((column) => column.isTime) };
  }

  function chartData(plan, amount, rows) {
    if (plan.isTime) rows = plan.axis.reduceRight((order, column) => sorted(order, column, 1), rows);
    const all = distinct(rows, plan.axis);
    const labels = plan.isTime ? all : all.slice(0, MAX_BARS);
    const datasets = distinct(rows, plan.series)
      .sort(collator.compare)
      .map((name, index) => {
        const own = rows.filter((row) => labelOf(row, plan.series) === name);
        const byLabel = new Map(own.map((row) => [labelOf(row, plan.axis), row[amount.index]]));
        const values = labels.map((label) => byLabel.get(label) ?? null);
        return {
          label: name || amount.name,
          data: values.map((value) => (isNumber(value) ? Number(value.rawJSON) : null)),
          texts: values.map((value) => textOf(value, amount)),
          backgroundColor: COLOURS[index],
          borderColor: COLOURS[index],
        };
      });
    return { labels, datasets, leftOut: all.length - labels.length };
  }

  function chartOptions(plan, canvas) {
    const { color, borderTopColor: lines, fontFamily } = getComputedStyle(canvas);
    function shortLabel(index) {
      const label = [...this.getLabelForValue(index)];
      const room = Math.max(14, Math.floor(this.chart.width / 20));
      return label.length > room ? `${label.slice(0, room - 1).join('')}…` : label.join('');
    }
    const labels = {
      grid: { display: false, borderColor: lines },
      ticks: { color, callback: shortLabel, autoSkip: plan.isTime, autoSkipPadding: 12, maxRotation: 0 },
    };
    const amounts = {
      beginAtZero: true,
      grid: { color: lines, drawBorder: false },
      // Given a limit, Chart.js no longer skips the labels that would collide.
      ticks: { color, maxTicksLimit: plan.isTime ? 6 : undefined, autoSkipPadding: 12, maxRotation: 0 },
    };
    Chart.defaults.font.family = fontFamily;
    return {
      animation: false,
      locale: 'en',
      maintainAspectRatio: false,
      indexAxis: plan.isTime ? 'x' : 'y',
      interaction: { mode: 'index', intersect: false, axis: plan.isTime ? 'x' : 'y' },
      datasets: { bar: { borderRadius: 3, maxBarThickness: 44 }, line: { borderWidth: 2, pointRadius: 2 } },
      scales: plan.isTime ? { x: labels, y: amounts } : { x: amounts, y: labels },
      plugins: {
        legend: { display: plan.series.length > 0, position: 'bottom', labels: { color, boxWidth: 12 } },
        tooltip: { callbacks: { label: ({ dataset, dataIndex }) => `${dataset.label}: ${dataset.texts[dataIndex]}` } },
      },
    };
  }

  // Amounts may be in different units, so one is drawn at a time. draw() needs the figure to be in the document.
  function makeChart(plan, rows) {
    const canvas = make('canvas', { role: 'img' });
    const frame = make('div', {}, canvas);
    const options = plan.amounts.map(({ name }) => make('option', {}, name));
    const choice = make('select', { ariaLabel: 'Amount to draw', onchange: () => draw() }, ...options);
    const by = ` by ${[...plan.axis, ...plan.series].map(({ name }) => name).join(' and ')} `;
    const remark = make('small');
    const caption = make('figcaption', {}, options.length > 1 ? choice : plan.amounts[0].name, by, remark);

    function draw(order = rows) {
      const amount = plan.amounts[choice.selectedIndex];
      const { leftOut, ...data } = chartData(plan, amount, (rows = order));
      const type = plan.isTime && data.labels.length * data.datasets.length > MAX_PERIOD_BARS ? 'line' : 'bar';
      remark.textContent = leftOut ? `The first ${MAX_BARS} of ${MAX_BARS + leftOut}, in the table's order` : '';
      canvas.ariaLabel = `Chart of ${amount.name}${by}(the table has its values)`;
      frame.style.height = `${plan.isTime ? 260 : 50 + data.labels.length * (14 + 10 * data.datasets.length)}px`;
      Chart.getChart(canvas)?.destroy();
      new Chart(canvas, { type, data, options: chartOptions(plan, canvas) });
    }
    return { figure: make('figure', { className: 'card' }, caption, frame), draw };
  }

  // The whole

  function notice(tone, title, ...texts) {
    const text = visible(texts.filter(Boolean).join(' '));
    return make('p', { className: `notice ${tone}` }, make('strong', { className: 'sentence' }, visible(title)), text);
  }

  function makeNotices({ error, warnings = [], truncated, note, partial = [] }) {
    return [
      error && notice('bad', error.message, error.detail, error.hint),
      ...warnings.map(({ message, hint }) => notice('warn', message, hint)),
      (truncated || note) && notice(truncated ? 'warn' : '', truncated ? 'Not everything is shown' : 'Note', note),
      partial.length > 0 &&
        notice('', "These may not be the whole company's figures", `The role sees a part of ${partial.join(', ')}.`),
    ].filter(Boolean);
  }

  let chart;
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => chart?.draw());
  addEventListener('themechange', () => chart?.draw());

  // Replaces the content of "element", of which a page has one. A column's "url", followed by a value, is its link.
  return function showAnswer(element, resultJsonText) {
    const result = parse(resultJsonText);
    for (const canvas of element.querySelectorAll('canvas')) Chart.getChart(canvas)?.destroy();
    chart = undefined;
    element.classList.add('answer');
    element.replaceChildren(...makeNotices(result));
    if (!result.columns || !result.rows) return;

    const { rows, currency } = result;
    if (rows.length === 0) return element.append(make('p', { className: 'empty' }, 'No rows.'));
    const columns = describeColumns(result);
    const plan = planChart(result, columns);
    const count = rows.length === 1 ? '1 row' : `${rows.length.toLocaleString('en')} rows`;
    chart = plan && makeChart(plan, rows);
    if (chart) element.append(chart.figure);
    element.append(
      makeTable(columns, rows, (order) => chart?.draw(order)),
      make('p', { className: 'muted count' }, count, currency && ` · amounts in ${visible(currency)}`),
    );
    chart?.draw();
  };
})();

// The console's page has a plain table, which stays if the browser cannot keep every digit.
for (const element of document.querySelectorAll('[data-answer]')) showAnswer(element, element.dataset.answer);
