import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../../../../harness/system/programs.ts';
import { formatsOf } from '../../../../../harness/commands/rehearse/report/formats.ts';
import { needs } from '../../../../needs.ts';
import { project } from '../../../../project.ts';
import { fleet, marked } from './samples.ts';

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
