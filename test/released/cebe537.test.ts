// Release cebe537 wrote the files in cebe537/, by running the migration m/1. They stand for users' files: never edit them.
//   exec.case.yaml, exec-state.json   exec --save-case --save-state
//   probe.case.yaml                   probe --only fault --out
//   snapshot.json                     snapshot hr,cm,secrets,ns,crd,deploy, of a real API server
//   rehearse-state.json               rehearse --state snapshot.json --save-state
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../project.ts';

const LIST = 'kubectl get hr,cm,secrets,ns,crd -A -o json --show-managed-fields';
const script = (body) => `#!/usr/bin/env bash\nset -euo pipefail\n${body}\n`;
const byName = (objects) =>
  Object.fromEntries(objects.map((one) => [[one.kind, one.metadata.namespace, one.metadata.name].join('/'), one]));

function released() {
  const made = project();
  fs.cpSync(`${import.meta.dirname}/cebe537`, made.folder, { recursive: true });
  return made;
}

/** The cluster may hold more than the file, such as the namespace `default`, but nothing less. */
function expectWhole(listed, objects) {
  expect(byName(JSON.parse(listed).items)).toMatchObject(byName(objects));
  // JSON.parse rounds this number.
  if (objects.some(({ kind }) => kind === 'HelmRelease')) expect(listed).toContain('"big": 1152921504606846977');
}

describe('a saved case', () => {
  test.each(['exec.case.yaml', 'probe.case.yaml'])('%s gives its script every object and field', async (file) => {
    const { seatrial, read, write } = released();
    write('m/1', script(`${LIST} >listed.json`));
    await seatrial(['run', file]);
    expectWhole(read('listed.json'), parse(read(file)).cases[0].state);
  });

  test('from exec passes, and checks all that it expects', async () => {
    const { seatrial, write } = released();
    expect(await seatrial(['run', 'exec.case.yaml'])).toMatchObject({ exitCode: 0, stdout: '1..1\nok 1 m/1\n' });
    write('m/1', script('date -u +%FT%T >&2; exit 7'));
    const { exitCode, stdout } = await seatrial(['run', 'exec.case.yaml']);
    for (const part of ['exit', 'stamp', 'attention', 'changed', 'labels.tier', 'Secret/shop/old', '2026-12-26T07:33'])
      expect(stdout).toContain(part);
    expect(exitCode).toBe(1);
  });

  test('from probe fails until the script is mended', async () => {
    const { seatrial, read, write } = released();
    const faulty = await seatrial(['run', 'probe.case.yaml']);
    expect(faulty).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/attempt 1 of 2[^]*Secret\/shop\/old/) });
    write('m/1', read('m/1').replace('|| true', '--ignore-not-found'));
    expect((await seatrial(['run', 'probe.case.yaml'])).exitCode).toBe(0);
  });
});

describe('a state', () => {
  test.each(['snapshot.json', 'exec-state.json', 'rehearse-state.json'])(
    '%s opens with every object and field',
    async (file) => {
      const { seatrial, read } = released();
      const { stdout } = await seatrial(['exec', '--state', file, '--', ...LIST.split(' ')]);
      expectWhole(stdout, JSON.parse(read(file)).items);
    },
  );

  /** Rehearses m/1 and then a second migration, from wherever the state's stamp stands. */
  async function rehearse(file, second) {
    const { seatrial, write } = released();
    write('m/2', script(`${second}\nkubectl patch cm version -n system -p '{"data":{"version":"3"}}'`));
    const flags = ['--state', file, '--stamp', 'configmap/system/version', '-F', 'json'];
    const { verdict, inconclusive, clusters } = JSON.parse((await seatrial(['rehearse', 'm', ...flags])).stdout);
    return { verdict, from: clusters[0].from, reasons: inconclusive.map(({ message }) => message) };
  }

  test.each([
    ['snapshot.json', 1],
    ['rehearse-state.json', 2],
  ])("%s's header keeps a rehearsal conclusive, for the types that it names", async (file, from) => {
    // The state has no Deployments: only the header says that they were taken.
    expect(await rehearse(file, 'kubectl get deploy -A')).toEqual({ verdict: 'pass', from, reasons: [] });
    const { reasons } = await rehearse(file, 'kubectl get sts -A; kubectl get secret login -n shop -o json');
    expect(reasons).toEqual([expect.stringContaining('lacks statefulsets'), expect.stringContaining('redacted')]);
  });

  test('exec-state.json, which has no header, is rehearsed as a plain dump', async () => {
    expect(await rehearse('exec-state.json', 'kubectl get hr -A')).toEqual({ verdict: 'pass', from: 2, reasons: [] });
    const { reasons } = await rehearse('exec-state.json', 'kubectl get deploy -A');
    expect(reasons).toEqual([expect.stringContaining('lacks deployments')]);
  });
});
