import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../../../../harness/system/programs.ts';
import { formatsOf } from '../../../../../harness/commands/rehearse/report/formats.ts';
import { needs } from '../../../../needs.ts';
import { project } from '../../../../project.ts';
import { chain, rehearse, release, stamp } from '../fleet.ts';

const FENCE = '```';
const MARKUP = '</script></pre><img src=x onerror=alert(1)><!-- ``` @team | $& \u001b[2J \u202e';

/** A rehearsal with markup in a key, a value, a warning and the last output. */
async function marked() {
  const patch = JSON.stringify({ spec: { values: { [MARKUP]: `${MARKUP}\n::error::x` } } });
  const files = chain({
    1: `kubectl -n a patch hr db --type merge -p '${patch}'; echo '${FENCE}'; echo 'WARN a/db ${MARKUP}'; false`,
  });
  const reports = ['r.txt', 'r.md', 'r.html'].flatMap((file) => ['--report', file]);
  return rehearse(files, [stamp(1), release('a/db')], reports);
}

function fleet(size, name = 'fleet') {
  const changes = Array.from({ length: size }, (_, i) => ({
    ...{ change: 'changed', kind: 'HelmRelease', namespace: `t${i % 100}`, name: `db-${i}`, migrations: ['3'] },
    fields: [{ path: 'spec.values.serial', after: `serial-${i}` }],
  }));
  const findings = changes
    .filter((_, i) => i % 10 === 0)
    .map(({ namespace, name }) => ({
      type: 'attention',
      severity: 'notice',
      message: `${name} ${'odd '.repeat(99)}`,
      objects: [`HelmRelease/${namespace}/${name}`],
    }));
  return {
    name,
    verdict: 'pass',
    from: 3,
    to: 4,
    reached: 4,
    releases: size,
    migrations: [],
    findings,
    groups: [],
    changes,
    unchanged: [],
  };
}

test('cluster text stays text in a terminal, in JSON and in Markdown', async () => {
  const { read, messages } = await marked();
  expect(messages('warning')).toEqual([`WARN a/db ${MARKUP}`]);
  expect(read('r.txt')).toContain('$& \\x1b[2J \\u202e');
  expect(read('r.txt')).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::/mu);
  expect(read('r.md')).toContain('@team');
  expect(read('r.md').replace(/^(`{3,})text\n.*?\n\1$/gms, '')).not.toMatch(/<img|@team|`{3}/);
});

test('Markdown fits a pull request comment, and says what it leaves out', () => {
  const clusters = Array.from({ length: 50 }, (_, i) => fleet(300, `c${i}`));
  const text = formatsOf(clusters, { hasColour: false }).markdown();
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/more parts: see the HTML report.\n$/);
});

needs('chromium')('the HTML page', () => {
  let browser;
  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args });
  });
  afterAll(() => browser?.close());

  async function open(folder) {
    const page = await browser.newPage();
    const events = [];
    for (const event of ['pageerror', 'console', 'dialog', 'request']) page.on(event, () => events.push(event));
    await page.goto(pathToFileURL(`${folder}/r.html`).href);
    return { page, events };
  }

  test('shows cluster text as text, and loads nothing', async () => {
    const { page, events } = await open((await marked()).folder);
    await page.locator('.diff').waitFor();
    expect(await page.locator('.diff').textContent()).toContain('</script></pre><img src=x onerror=alert(1)><!--');
    expect(await page.locator('.cluster pre').textContent()).toContain('</pre><img src=x');
    expect([await page.locator('img').count(), events]).toEqual([0, ['request']]);
  });

  test('searches, filters and unfolds 10,000 releases, with few of them in the document', async () => {
    const html = formatsOf([fleet(10_000), fleet(5, 'small')], { hasColour: false }).html();
    const { page, events } = await open(project({ 'r.html': html }).folder);
    const count = () => page.locator('#count').textContent();
    expect(await count()).toBe('Showing 100 of 10,005');
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await page.getByRole('button', { name: 'Show more' }).click();
    expect(await page.locator('.row').count()).toBe(200);

    await page.getByRole('button', { name: 'Needs attention' }).click();
    expect(await count()).toContain('of 1,001 that match');
    await page.getByLabel('Namespace').selectOption('t0');
    expect(await count()).toContain('of 101 that match');
    await page.getByLabel('Cluster').selectOption('fleet');
    await page.getByLabel('Search').fill('SERIAL-99');
    expect(await count()).toContain('Showing 1 of 1 that match');
    await page.getByText('+ spec.values.serial serial-9900').waitFor();
    await page.locator('.row > summary').click();
    expect(await page.locator('.diff').isVisible()).toBe(false);
    expect(events).toEqual(['request']);
  });
});
