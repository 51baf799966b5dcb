import type { Verb } from './call.ts';
import { getAll, getHooks, getManifest, getMetadata, getNotes, getValues } from './verbs/get.ts';
import { history } from './verbs/history.ts';
import { install } from './verbs/install.ts';
import { list } from './verbs/list.ts';
import { rollback } from './verbs/rollback.ts';
import { show } from './verbs/show.ts';
import { status } from './verbs/status.ts';
import { template } from './verbs/template.ts';
import { uninstall } from './verbs/uninstall.ts';
import { upgrade } from './verbs/upgrade.ts';
import { version } from './verbs/version.ts';

export const VERBS = new Map<string, Verb>([
  ['get all', getAll],
  ['get hooks', getHooks],
  ['get manifest', getManifest],
  ['get metadata', getMetadata],
  ['get notes', getNotes],
  ['get values', getValues],
  ['history', history],
  ['install', install],
  ['list', list],
  ['rollback', rollback],
  ['show', show],
  ['status', status],
  ['template', template],
  ['uninstall', uninstall],
  ['upgrade', upgrade],
  ['version', version],
]);

/** The rest of helm's own commands. Helm alone, and `helm get` alone, print their help. */
export const UNMODELLED_VERBS = ['', 'get'].concat(
  'completion create dependency env help lint package plugin pull push registry repo search test verify'.split(' '),
);

export const GLOBAL_FLAGS: Pick<Verb, 'flags' | 'unmodelled'> = {
  flags: {
    both: `-n,--namespace=string --kube-context=string --kubeconfig=string --burst-limit=int --qps=string
      --registry-config=string --repository-cache=string --repository-config=string`,
    4: '--content-cache=string',
  },
  unmodelled: {
    both: `-h,--help --debug --kube-apiserver=string --kube-as-group=array --kube-as-user=string --kube-ca-file=string
      --kube-insecure-skip-tls-verify --kube-tls-server-name=string --kube-token=string`,
    4: '--color=string --colour=string',
  },
};
