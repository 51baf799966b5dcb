import { run } from '../../../harness/index.ts';
import { project } from '../../project.ts';
import { chart, claim, configMap } from '../upgrade/charts.ts';

export const KEEP = 'kubectl annotate pvc app -n shop helm.sh/resource-policy=keep';
export const APP = { release: 'shop/app', chart: 'app' };
export const CHARTS = { old: 'old', new: 'new' };

const settings = (version) => configMap('{{ .Release.Name }}', `{{ required "size is required" ${version} }}`);

/** The new `app` drops its claim, and the new `web` needs a value that the old one did not. */
export const FILES = {
  ...chart('old/app', { claim: claim(), settings: configMap('{{ .Release.Name }}', 'old') }),
  ...chart('new/app', { settings: configMap('{{ .Release.Name }}', 'new') }, { version: '2.0.0' }),
  ...chart('old/web', { settings: settings('"small"') }),
  ...chart('new/web', { settings: settings('.Values.size') }, { version: '2.0.0' }),
};

/** Runs a case beside those charts, in this process. Gives `passed`, or why it did not. */
export function upgraded(keys, files = {}): Promise<string> {
  const { folder } = project({ ...FILES, ...files });
  return run({ state: [APP], charts: CHARTS, ...keys }, { folder }).then(
    () => 'passed',
    (error) => error.message,
  );
}
