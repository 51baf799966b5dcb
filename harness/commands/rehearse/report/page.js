// The list of objects. Only one page of rows is in the document, and a diff is built when it is unfolded.
const PAGE = 100;
const { outcomes, rows, lines } = JSON.parse(document.getElementById('data').textContent);
const [list, count, more] = ['rows', 'count', 'more'].map((id) => document.getElementById(id));
const form = document.forms[0];
const filters = form.elements;
const grouped = new Intl.NumberFormat('en').format;
const lowered = lines.map(([, text]) => text.toLowerCase());
let found = [];

addOptions(filters.outcome, (row) => row.outcomes, Object.keys(outcomes));
addOptions(filters.namespace, (row) => (row.namespace ? [row.namespace] : []));
addOptions(filters.cluster, (row) => [row.cluster]);
form.addEventListener('input', filter);
form.addEventListener('submit', (event) => event.preventDefault());
more.addEventListener('click', showMore);
for (const tile of document.querySelectorAll('.tiles button')) {
  tile.addEventListener('click', () => {
    form.reset();
    filters.outcome.value = tile.value;
    filter();
    form.scrollIntoView();
  });
}
filter();

function addOptions(select, valuesOf, order) {
  const counts = new Map();
  for (const value of rows.flatMap(valuesOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const options = document.createDocumentFragment();
  for (const value of order?.filter((each) => counts.has(each)) ?? [...counts.keys()].sort())
    options.append(new Option(`${order ? outcomes[value] : value} (${grouped(counts.get(value))})`, value));
  select.append(options);
}

function filter() {
  const [outcome, namespace, cluster] = [filters.outcome.value, filters.namespace.value, filters.cluster.value];
  const words = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (row, word) =>
    `${row.kind}/${row.namespace}/${row.name}`.toLowerCase().includes(word) ||
    row.lines.some((line) => lowered[line].includes(word));
  found = rows.filter(
    (row) =>
      (!outcome || row.outcomes.includes(outcome)) &&
      (!namespace || row.namespace === namespace) &&
      (!cluster || row.cluster === cluster) &&
      words.every((word) => has(row, word)),
  );
  list.replaceChildren();
  showMore();
  if (found.length === 1) list.firstChild.open = true;
}

function showMore() {
  list.append(...found.slice(list.childElementCount, list.childElementCount + PAGE).map(rowElement));
  const [shown, matching, all] = [list.childElementCount, found.length, rows.length].map(grouped);
  count.textContent = `Showing ${shown} of ${matching}${matching === all ? '' : ` that match, out of ${all}`}`;
  more.hidden = list.childElementCount === found.length;
}

function rowElement(row) {
  const summary = element(
    'summary',
    '',
    element('code', '', element('span', 'aside', row.namespace && `${row.namespace}/`), row.name),
    element('span', 'aside kind', filters.cluster.hidden ? row.kind : `${row.kind} in ${row.cluster}`),
    ...row.outcomes.map((outcome) => element('span', `badge ${outcome}`, outcomes[outcome])),
  );
  const details = element('details', 'row', summary);
  const body = () => (row.lines.length > 0 ? row.lines.map(lineElement) : [element('p', 'aside', 'Nothing changes.')]);
  details.addEventListener('toggle', () => details.append(element('div', '', ...body())), { once: true });
  return details;
}

function lineElement(index) {
  const [type, text] = lines[index];
  if (type === 'by') return element('p', 'aside', `Written by migration ${text}`);
  if (type !== 'diff')
    return element('p', '', element('span', `badge ${type}`, outcomes[type]), element('code', '', text));
  const line = element('code', 'diff', text);
  line.dataset.sign = text[0];
  return line;
}

/** A string that is appended is text, never markup. */
function element(tag, className, ...children) {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}
