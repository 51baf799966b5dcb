import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { chart, claim } from '../upgrade/charts.ts';
import { rehearseIn } from '../upgrade/in-process.ts';
import { repository } from './repository.ts';
import { asking, helmRelease } from './sources.ts';

/** The new chart, 2.0.0, drops the claim of 1.0.0. Each release is named with its pin. */
async function rehearsed(pins, { migration, hasBase = true } = {}) {
  const old = { ...chart('charts/store', { claim: claim() }), ...chart('old/store', { claim: claim() }) };
  const { commit, change, folder } = repository(old);
  const base = commit();
  change({
    ...{ 'charts/store/templates': null, ...chart('charts/store', {}, { version: '2.0.0' }) },
    'state.json': { items: Object.entries(pins).map(([name, pin]) => helmRelease(name, asking('store', pin).spec)) },
    'm/0': `#!/bin/sh\n${migration ?? ''}\n`,
    'seatrial.yaml': {
      state: ['state.json'],
      complete: true,
      migrations: 'm',
      charts: { new: 'charts', ...(hasBase ? { base } : { old: 'old' }) },
    },
  });
  const { findings, upgrade } = await rehearseIn(folder);
  const serious = findings.filter(({ severity }) => severity !== 'notice');
  return {
    ...upgrade,
    said: JSON.stringify(findings),
    found: serious.map(({ type, objects, message }) => `${type} ${objects} ${message}`),
  };
}

needs('helm', 'git')('the pins of a state', () => {
  test('with a base, only the releases whose pins allow it get the new chart', async () => {
    const { upgraded, unchanged, unrehearsed, found, said } = await rehearsed({
      held: '1.0.0',
      range: '>=1',
      ahead: '2.0.0',
      older: '0.5.0',
    });
    expect([upgraded.sort(), unchanged, unrehearsed].map(String)).toEqual([
      'HelmRelease/a/ahead,HelmRelease/a/range',
      'HelmRelease/a/held',
      'HelmRelease/a/older',
    ]);
    expect(found.join()).toMatch(/^data-loss/);
    expect(found.join()).not.toMatch(/held|inconclusive/);
    expect(said).toContain('a/held: pinned to store 1.0.0, so not given the new chart 2.0.0');
  });

  test('pins that keep every release off a new chart are no pass', async () => {
    const { found } = await rehearsed({ held: '1.0.0', minor: '1.x' });
    expect(found).toEqual([expect.stringMatching(/^inconclusive .*does not try store 2.0.0/)]);
  });

  test('a touched release whose pin no chart meets is inconclusive', async () => {
    const migration = `kubectl patch hr older -n a --type=merge -p '{"spec": {"values": {"a": 1}}}'`;
    const { found } = await rehearsed({ older: '0.5.0', any: undefined }, { migration });
    expect(found).toContainEqual(
      expect.stringMatching(/^inconclusive HelmRelease\/a\/older .*no chart here is store 0.5.0/),
    );
  });

  test('with no base the new chart overrides the pin, and a note says so', async () => {
    const { found, said } = await rehearsed({ held: '1.0.0' }, { hasBase: false });
    expect(found).toEqual([expect.stringMatching(/^data-loss/)]);
    expect(said).toContain('a/held: the pin to store 1.0.0 is overridden by the new chart 2.0.0');
  });
});
