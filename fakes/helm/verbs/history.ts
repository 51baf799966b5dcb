import type { Verb } from '../call.ts';
import { HelmError } from '../engine/errors.ts';
import { columns, print } from '../output.ts';
import { appVersion, chartName } from '../engine/release.ts';
import { isValidName, NOT_FOUND, revisionsOf } from '../engine/storage.ts';
import { ansiTime } from '../engine/times.ts';

const HEADERS = ['REVISION', 'UPDATED', 'STATUS', 'CHART', 'APP VERSION', 'DESCRIPTION'];

export const history: Verb = {
  summary: 'Lists the revisions of a release',
  aliases: ['hist'],
  usage: 'RELEASE_NAME',
  arity: [1, 1],
  flags: { both: '--max=int -o,--output=string' },
  effect: 'read',
  run(call) {
    const [name = ''] = call.flags.args;
    if (!isValidName(name)) throw new HelmError(`release name is invalid: ${name}`);
    const revisions = revisionsOf(call, name);
    if (revisions.length === 0) throw new HelmError(NOT_FOUND);
    const rows = revisions.slice(Math.max(revisions.length - call.flags.int('max', 256), 0)).map((release) => ({
      revision: release.version,
      updated: release.info.last_deployed,
      status: release.info.status,
      chart: chartName(release),
      app_version: appVersion(release),
      description: release.info.description ?? '',
    }));
    print(call, rows, () =>
      columns([HEADERS, ...rows.map((row) => Object.values({ ...row, updated: ansiTime(row.updated) }).map(String))]),
    );
  },
};
