import path from 'node:path';
import { parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import { InputError, onBadInput } from '../../../fakes/values/errors.ts';
import { distinct } from '../../../fakes/values/groups.ts';
import { at, type JsonObject } from '../../../fakes/values/json.ts';
import type { Case } from '../../case/case.ts';
import { chartDocuments } from '../../case/embedded/chart.ts';
import { jobContainers } from '../../case/embedded/manifest.ts';
import { expandCase } from '../../case/load/expand.ts';
import { CASE_FILE, listFiles } from '../../case/load/find-files.ts';
import { readProject } from '../../case/project.ts';
import { attemptKeysOf, layered, type Surroundings } from '../../case/surroundings.ts';
import { readState } from '../../state/read.ts';
import { isFile } from '../../system/files.ts';
import { parseFile } from '../../system/read-file.ts';
import { warn } from '../../system/warn.ts';

/** Whether a path is a chart or a file of Kubernetes objects, as opposed to cases. */
export function holdsJobs(file: string): boolean {
  if (isFile(path.join(file, 'Chart.yaml')))
    return listFiles([file], { recursive: true, names: CASE_FILE }).length === 0;
  if (!isFile(file) || CASE_FILE.test(file)) return false;
  return file.endsWith('.tgz') || parseFile(file, parseYamlWithLines).some(({ value }) => at(value, 'kind'));
}

/** A case for each container that calls the cluster, in a manifest's Jobs or a chart's hooks. */
export async function jobCases(given: string, values: JsonObject, commandLine: Surroundings): Promise<Case[]> {
  const [file, project] = [path.resolve(given), readProject()];
  const keys = layered(project, commandLine);
  const view = { file: String, embedded: String };
  const { objects: state, server } = readState(keys);
  const around = { ...attemptKeysOf(keys), env: keys.env ?? {}, view, state, server };
  async function hooksOf(upgrade: boolean) {
    const source = { chart: file, values, ...(upgrade && { upgrade }) };
    return jobContainers(await chartDocuments(source, around), around)
      .filter(({ events }) => events.some((event) => !event.startsWith('test')))
      .map((each) => ({ ...each, source }));
  }
  const inManifest = () =>
    jobContainers(
      parseFile(file, parseYamlWithLines).map((document) => ({ ...document, file })),
      around,
    ).map((each) => ({ ...each, source: { manifest: file } }));
  // Many charts refuse to render an upgrade without the Secrets of an install.
  const all =
    isFile(file) && !file.endsWith('.tgz')
      ? inManifest()
      : [...(await hooksOf(false)), ...(await hooksOf(true).catch(onBadInput(() => [])))];
  const containers = distinct<(typeof all)[number]>(all, ({ key }) => key);
  for (const { label, mayCall } of containers)
    if (!mayCall) warn(`${label} is not probed, since it is no shell script or command that names kubectl, oc or helm`);
  if (!containers.some(({ mayCall }) => mayCall))
    throw new InputError(`${given} has no Job to probe: a chart's hooks may need --values to be turned on`);
  const origin = { folder: process.cwd(), locate: () => given, lineOf: () => undefined };
  return containers
    .filter(({ mayCall }) => mayCall)
    .flatMap(({ label, source, selector }) =>
      expandCase({ name: label, script: { ...source, ...selector } }, origin, { project, commandLine }),
    );
}
