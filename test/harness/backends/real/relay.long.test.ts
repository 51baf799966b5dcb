import { afterAll, expect, test } from 'vitest';
import { realBackend } from '../../../../harness/backends/real/backend.ts';
import { needs, REAL } from '../../../needs.ts';
import { testKills } from '../../attempt/calls/kills.ts';
import { neededRoles, proveLeast } from '../../attempt/rights/busy-script.ts';

needs(...REAL)('with the real clients', () => {
  const backend = realBackend();
  afterAll(() => backend.stop());
  testKills(backend);
  test('the least roles are enough, and none of their rules can be dropped', () => proveLeast(backend, expect));
  test('the least roles are those that the fakes find', async () => {
    expect(await neededRoles(backend)).toEqual(await neededRoles());
  });
});
