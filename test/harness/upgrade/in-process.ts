import path from 'node:path';
import { fakeBackend } from '../../../harness/backends/fake/backend.ts';
import { readProject } from '../../../harness/case/project.ts';
import { attemptKeysOf } from '../../../harness/case/surroundings.ts';
import { EMPTY_CHAIN, readChain } from '../../../harness/commands/rehearse/input/chain.ts';
import { rehearse } from '../../../harness/commands/rehearse/rehearse.ts';
import { progress } from '../../../harness/system/progress.ts';
import { readState } from '../../../harness/state/read.ts';
import { planFleet } from '../../../harness/upgrade/plan.ts';
import { chart } from './charts.ts';
import { project } from '../../project.ts';

export const rehearseIn = async (folder, more) => (await rehearsalIn(folder, more)).report;

/** What `seatrial rehearse` gives for a folder's seatrial.yaml, without the cost of a new process. */
export async function rehearsalIn(folder, { helm, ...more } = {}) {
  const { state, migrations, ...keys } = readProject(folder);
  const upgrade = await planFleet(keys, () => readState({ state }).objects);
  const plan = {
    ...{ ...keys, spec: attemptKeysOf(keys), upgrade: { ...upgrade, helm: helm ?? upgrade.helm } },
    ...{ chain: migrations ? readChain(migrations) : EMPTY_CHAIN, retries: 0, gates: [], filters: [], bisect: false },
    ...{ out: path.join(folder, 'out'), backend: fakeBackend, jobs: 1, progress: progress(0, ''), ...more },
  };
  return rehearse({ name: 'cluster', state: state ?? [] }, plan);
}

/** Rehearses the upgrade from old/ to new/ of a complete state. `migration` is the text of the only one. */
export async function upgraded(files, state, { migration, ...keys } = {}, more = {}) {
  const script = migration && { 'm/0': `#!/usr/bin/env bash\nset -e\n${migration}\n` };
  const settings = { state: ['state.json'], complete: true, charts: { old: 'old', new: 'new' }, ...keys };
  const made = project({
    ...{ ...files, ...script, 'state.json': Array.isArray(state) ? { items: state } : state },
    'seatrial.yaml': { ...settings, migrations: migration && 'm' },
  });
  const report = await rehearseIn(made.folder, more);
  const serious = report.findings.filter(({ severity }) => severity !== 'notice');
  const found = serious.map(({ type, objects, message }) => `${type} ${objects} ${message}`);
  for (const { type, mend } of serious) if (type === 'inconclusive' && !mend) throw new Error(`no mend in ${found}`);
  return { ...made, ...report, found };
}

/** The files of a chart whose templates are objects or texts, at version 1.0.0 in old/ and 2.0.0 in new/. */
export function charts(old, next, name = 'app') {
  const texts = (all) =>
    Object.fromEntries(all.map((each, i) => [i, typeof each === 'string' ? each : JSON.stringify(each)]));
  return { ...chart(`old/${name}`, texts(old)), ...chart(`new/${name}`, texts(next), { version: '2.0.0' }) };
}
