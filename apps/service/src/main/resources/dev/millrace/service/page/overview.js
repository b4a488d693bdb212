import {$, html, render} from './dom.js';
import {bytes, count, plural, rate, seconds} from './format.js';
import {sparkline} from './panels.js';

const fact = (label, text, warns) => html('span', warns ? {class: 'warning'} : {}, html('small', {}, label), text);

function remark({error, bottleneck, backlog_bytes}) {
  if (error) return error;
  if (bottleneck) return `${bottleneck} sets the pace`;
  return backlog_bytes > 0 ? `${bytes(backlog_bytes)} waiting` : '';
}

/** A tile for each pipeline. As in the list, the links stay while their content changes. */
export function showOverview(pipelines) {
  const troubled = pipelines.filter(({error}) => error).length;
  document.title = 'Millrace';
  $('health').textContent = troubled ? `${plural(troubled, 'pipeline')} failing` : 'none failing';
  $('health').className = `pill ${troubled ? 'failed' : 'running'}`;
  render($('tiles'), pipelines.map(({name}) => name), names => names.map(name =>
    html('a', {href: `#${encodeURIComponent(name)}`})));
  pipelines.forEach((now, index) => {
    const tile = $('tiles').children[index];
    tile.className = `card tile ${now.state}`;
    tile.replaceChildren(
      html('h2', {}, html('b', {}, now.name), html('span', {class: 'pill'}, now.state)),
      html('div', {class: 'rate'}, html('b', {}, rate(now.read_rate)), ' rows/s'),
      sparkline(now.trend),
      html('div', {class: 'facts'},
        fact('Latency, p99', now.latency_p99_seconds == null ? '–' : seconds(now.latency_p99_seconds)),
        fact('Memory', bytes(now.memory_bytes), now.memory_bytes > 0.8 * now.memory_budget_bytes),
        fact('Rejected', count(now.rows_rejected), now.rows_rejected > 0)),
      html('small', {class: now.error ? 'remark error' : 'remark'}, remark(now)));
  });
}
