import fs from 'node:fs';
import { expect, test } from 'vitest';
import { faultyChain } from './faulty-variants.ts';
import { needs, REAL } from './needs.ts';
import { project, ROOT } from './project.ts';

test.each([
  ['a', 'values of broken are reported', /actual: +5\n[^]*actual: +"3"[^]*state: unchanged[^]*Cannot index string/],
  ['b', 'values of false are reported', /expected: tenant-b\/odd=values-not-a-map\n# +actual: +none/],
  ['c', 'reported as float-version', /expected: tenant-a\/db=float-version:7.1\n# +actual: +none/],
  ['d', 'a retry still reports', /attempt 2 of 2: no needs-attention entry has "tenant-a\/new=7.4.3->7.4.1"/],
])('the cases fail on faulty variant %s, for the right reason', async (variant, name, reason) => {
  const { folder, seatrial } = project();
  fs.cpSync(faultyChain(variant), `${folder}/migrations`, { recursive: true });
  fs.cpSync(`${ROOT}/cases`, `${folder}/cases`, { recursive: true });
  const { exitCode, stdout } = await seatrial(['run', '-f', name]);
  expect(stdout).toMatch(reason);
  expect(exitCode).toBe(1);
});

test("the centrepiece fits 9,000 entries under the server's limit, and logs them all", async () => {
  const metadata = (i) => ({
    namespace: 'platform',
    name: `database-number-${i}`,
    labels: { 'example.com/app': 'database' },
  });
  const items = Array.from({ length: 9000 }, (_, i) => ({ metadata: metadata(i), spec: { values: false } }));
  const { seatrial, read } = project({ 'fleet.json': { items } });
  const { stderr } = await seatrial(['exec', '--state=fleet.json', '--save-state=after.json', `${ROOT}/migrations/3`]);
  const stamp = JSON.parse(read('after.json')).items.find(({ kind }) => kind === 'ConfigMap');
  const lines = stamp.metadata.annotations['example.com/migration-3-needs-attention'].trim().split('\n');
  expect(lines.at(-1)).toBe(`and ${9001 - lines.length} more: see the log`);
  expect([stamp.data.version, stderr.match(/^WARNING/gm).length]).toEqual(['4', 9000]);
});

needs(...REAL, process.env.SEATRIAL_HELM3)('on a real API server', () => {
  test('cases/ passes', { timeout: 900_000 }, async () => {
    const { exitCode, stdout } = await project().seatrial(['run', '-r', '--backend=real', `${ROOT}/cases`]);
    expect(stdout).not.toContain('not ok');
    expect(exitCode).toBe(0);
  });
});
