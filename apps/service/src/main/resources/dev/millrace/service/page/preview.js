import {tap} from './api.js';
import {$, html, offer} from './dom.js';
import {KEPT_ROWS, PICTURES, shapeOf, viewsFor} from './pictures.js';

const ROWS_PER_SECOND = 60, KEPT_ELEMENTS = 1 << 20, REDRAW_MS = 150, RETRY_MS = 2000;

let watched, connection, layout, rows = [], drawn, draw, isStale;

const sizeOf = value => shapeOf(value).reduce((a, b) => a * b, 1);

function clear(...content) {
  draw?.close?.();
  drawn = draw = undefined;
  $('preview').replaceChildren(...content);
}

const note = text => clear(html('div', {class: 'nothing'}, text));

function take(more) {
  for (const row of more) {
    // A replaced pipeline may send other columns.
    const now = JSON.stringify(Object.entries(row).map(([name, value]) => [name, shapeOf(value)]));
    if (now !== layout) rows = [];
    layout = now;
    rows.push(row);
    isStale = true;
  }
  if (rows.length) rows = rows.slice(-Math.min(KEPT_ROWS, Math.ceil(KEPT_ELEMENTS / Math.max(1, ...Object.values(rows[0]).map(sizeOf)))));
}

/** The tensor that was computed last is likely to be of most interest, or else the last number. */
function redraw() {
  if (!isStale || !rows.length) return;
  isStale = false;
  const row = rows.at(-1), columns = Object.keys(row);
  if (!columns.length) return note('No later step reads a column of this one.');
  const weight = name => typeof row[name] === 'string' ? 0 : Math.min(2, sizeOf(row[name]));
  offer($('column'), columns, columns.reduce((best, name) => weight(name) >= weight(best) ? name : best));
  const column = $('column').value;
  if (drawn?.column !== column || drawn.layout !== layout) {
    offer($('view'), []);
    offer($('view'), viewsFor(row[column]));
  }
  const view = $('view').value;
  if (drawn?.column !== column || drawn.layout !== layout || drawn.view !== view) {
    clear();
    drawn = {column, view, layout};
    draw = PICTURES[view]($('preview'));
  }
  draw(rows, column);
}

async function listen(pipeline, step, signal) {
  while (!signal.aborted) {
    await tap(pipeline, step, ROWS_PER_SECOND, signal, take).catch(problem => problem.status && note(problem.message));
    await new Promise(resolve => setTimeout(resolve, RETRY_MS));
  }
}

/** Previews a step, or with no step, nothing. */
export function preview(pipeline, step) {
  const target = JSON.stringify([pipeline, step]);
  if (target === watched) return;
  watched = target;
  connection?.abort();
  connection = new AbortController();
  rows = [];
  offer($('column'), []);
  offer($('view'), []);
  note('Rows appear here as they pass.');
  if (step) listen(pipeline, step, connection.signal);
}

for (const id of ['column', 'view']) $(id).addEventListener('change', () => isStale = true);
setInterval(redraw, REDRAW_MS);
