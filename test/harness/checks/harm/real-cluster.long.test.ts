import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { recordedView } from '../../../../fakes/controllers/cluster-view.ts';
import { obstacleTo } from '../../../../fakes/controllers/flux/new-pods/obstacle.ts';
import { ENFORCE, violationsOf } from '../../../../fakes/controllers/flux/new-pods/pod-security.ts';
import { startProcess } from '../../../../harness/backends/real/controllers/program.ts';
import { startServer } from '../../../../harness/backends/real/server.ts';
import { podLinks, resolve } from '../../../../harness/checks/harm/references.ts';
import { findKubernetesPrograms } from '../../../../harness/system/programs.ts';
import { needs, REAL } from '../../../needs.ts';
import { deployment, inNamespace, object, service } from './manifests.ts';

const SAFE = {
  ...{ runAsNonRoot: true, allowPrivilegeEscalation: false },
  ...{ capabilities: { drop: ['ALL'] }, seccompProfile: { type: 'RuntimeDefault' } },
};
const context = (changes) => ({ container: { securityContext: { ...SAFE, ...changes } } });
const pod = (spec, changes) => ({ ...context(changes), pod: spec });
const volume = (source) => pod({ volumes: [{ name: 'v', ...source }] });
const SECURITY = [
  ...[{}, context({}), context({ runAsUser: 0 }), context({ runAsNonRoot: undefined }), context({ capabilities: {} })],
  ...[undefined, true].map((allowPrivilegeEscalation) => context({ allowPrivilegeEscalation })),
  context({ privileged: true, allowPrivilegeEscalation: true }),
  ...['NET_BIND_SERVICE', 'CHOWN', 'NET_RAW'].map((name) => context({ capabilities: { drop: ['ALL'], add: [name] } })),
  ...[undefined, { type: 'Unconfined' }].map((seccompProfile) => context({ seccompProfile })),
  context({ appArmorProfile: { type: 'Unconfined' } }),
  ...[{ type: 'container_t' }, { type: 'spc_t' }, { user: 'root' }].map((seLinuxOptions) =>
    context({ seLinuxOptions }),
  ),
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) => pod({ [field]: true })),
  ...[true, false].map((runAsNonRoot) => pod({ securityContext: { runAsNonRoot } }, { runAsNonRoot: undefined })),
  ...['net.ipv4.tcp_keepalive_time', 'net.core.somaxconn'].map((name) =>
    pod({ securityContext: { sysctls: [{ name, value: '1' }] } }),
  ),
  ...[{ emptyDir: {} }, { hostPath: { path: '/x' } }, { nfs: { server: 'x', path: '/x' } }].map(volume),
  pod({ initContainers: [{ name: 'init', image: 'init' }] }),
  { container: { securityContext: SAFE, ports: [{ containerPort: 80, hostPort: 80 }] } },
];

const cpu = (amount, side = 'limits') => ({ resources: { [side]: { cpu: amount } } });
const sized = (amount, spec) => ({ container: cpu(amount), ...spec });
const withInit = (more) => sized(1, { pod: { initContainers: [{ name: 'init', image: 'init', ...cpu(2), ...more }] } });
const two = (amount) => sized(amount, { replicas: 2 });
/** The quota, the Deployment before and after, and the defaults of a LimitRange. */
const ROLLOUTS = [
  ...['1500m', '2'].map((hard) => [{ 'limits.cpu': hard }, sized(1), sized(1)]),
  [{ 'limits.cpu': '1' }, sized(1), sized(1, { strategy: { type: 'Recreate' } })],
  ...[1, 2].map((size) => [
    { 'limits.cpu': '1' },
    sized(1),
    sized(size, { strategy: { rollingUpdate: { maxUnavailable: 1 } } }),
  ]),
  ...['4', '5'].flatMap((hard) => [
    [{ cpu: hard }, two(1), two(2)],
    [{ cpu: hard }, two(2), two(1)],
  ]),
  [{ pods: '1' }, {}, {}],
  [{ pods: '4' }, { replicas: 4 }, { replicas: 4 }],
  [{ 'limits.cpu': '9' }, sized(1), { container: cpu(1, 'requests') }],
  ...['1', '2'].map((size) => [{ 'requests.cpu': '2' }, sized(1), {}, { cpu: size }]),
  ...[{}, { restartPolicy: 'Always' }].map((more) => [{ 'limits.cpu': '3' }, sized(1), withInit(more)]),
];

const SERVICES = [
  ...[{}, { targetPort: 9 }, { targetPort: 'http' }, { targetPort: 'web' }],
  ...[{ app: 'other' }, { app: 'web', role: 'x' }].map((selector) => ({ selector })),
];

needs(...REAL)('as on the real server and controller manager', () => {
  let server, controllers;
  beforeAll(async () => {
    server = await startServer();
    const names = ['deployment', 'replicaset', 'resourcequota', 'endpoints'].map((name) => `${name}-controller`);
    const [program] = findKubernetesPrograms('kube-controller-manager');
    controllers = startProcess(program, server, `https://127.0.0.1:${server.client.connection.port}`, names);
  });
  afterAll(() => controllers?.stop().finally(server.stop));

  const pathOf = (namespace, plural) =>
    `/${plural === 'deployments' ? 'apis/apps' : 'api'}/v1/namespaces/${namespace}/${plural}`;
  const create = (namespace, each, query = '') =>
    server.client.send('POST', pathOf(namespace, `${each.kind.toLowerCase()}s`) + query, each);
  const read = (namespace, plural) => server.client.read(pathOf(namespace, plural));
  const makeNamespace = (name, labels) =>
    server.client.send('POST', '/api/v1/namespaces', { metadata: { name, labels } });
  const admits = (namespace, { spec }) =>
    create(namespace, object('v1', 'Pod', 'probe', { spec }), '?dryRun=All').then(Boolean, (error) =>
      error.code === 403 ? false : Promise.reject(error),
    );
  async function until(look) {
    for (let seen; ; await sleep(100)) if ((seen = await look())) return seen;
  }

  /** Plays the kubelet until the rollout is complete, or until no old pod may go and no new one is admitted. */
  const rolledOut = (namespace, mayStick) =>
    until(async () => {
      const pods = await read(namespace, 'pods');
      const ready = { phase: 'Running', podIP: '10.0.0.1', conditions: [{ type: 'Ready', status: 'True' }] };
      for (const { metadata } of pods.filter(({ status }) => status.phase !== 'Running'))
        await server.client
          .send('PATCH', `${pathOf(namespace, 'pods')}/${metadata.name}/status`, { status: ready })
          .catch(() => {});
      const [[{ metadata, spec, status }], [quota]] = [
        await read(namespace, 'deployments'),
        await read(namespace, 'resourcequotas'),
      ];
      const { availableReplicas: available = 0, updatedReplicas: updated = 0, conditions = [] } = status;
      const counted = Number(quota?.status.used?.['count/pods'] ?? available);
      if (status.observedGeneration !== metadata.generation || available !== pods.length || counted !== available)
        return;
      if (updated === spec.replicas && available === updated) return 'complete';
      const { maxUnavailable } = spec.strategy.rollingUpdate ?? {};
      const spare = maxUnavailable === '25%' ? Math.floor(spec.replicas / 4) : (maxUnavailable ?? spec.replicas);
      const isRefused =
        mayStick && conditions.some(({ type }) => type === 'ReplicaFailure') && available <= spec.replicas - spare;
      if (!isRefused || (await admits(namespace, spec.template))) return;
      const names = (all) => all.map((each) => each.metadata.name).join();
      return names(await read(namespace, 'pods')) === names(pods) && 'stuck';
    });

  test.each(['baseline', 'restricted'])('Pod Security at %s', async (level) => {
    const namespace = await makeNamespace(level, { [ENFORCE]: level });
    for (const template of SECURITY.map((each) => JSON.parse(JSON.stringify(deployment(each).spec.template))))
      expect
        .soft(violationsOf(template, namespace).length === 0, JSON.stringify(template))
        .toBe(await admits(level, template));
  });

  test.concurrent.for(ROLLOUTS.map((row, i) => [`quota-${i}`, ...row]))(
    '%s: %j',
    // Now and then the real controllers do not come to rest in time.
    { timeout: 90_000, retry: 2 },
    async ([name, hard, old, next, defaults], { expect, task }) => {
      const namespace = `${name}-${task.result?.retryCount ?? 0}`;
      await makeNamespace(namespace);
      await create(namespace, deployment(old));
      await rolledOut(namespace);
      await create(namespace, object('v1', 'ResourceQuota', 'q', { spec: { hard: { ...hard, 'count/pods': '99' } } }));
      if (defaults)
        await create(
          namespace,
          object('v1', 'LimitRange', 'l', { spec: { limits: [{ type: 'Container', default: defaults }] } }),
        );
      await until(async () => (await read(namespace, 'resourcequotas'))[0].status.used?.['count/pods']);
      const rest = [...(await read(namespace, 'resourcequotas')), ...(await read(namespace, 'limitranges'))];
      const [former] = await read(namespace, 'deployments');
      const wanted = deployment({ ...next, container: { ...next.container, image: 'web:2' } });
      const workload = await server.client.send('PUT', `${pathOf(namespace, 'deployments')}/web`, wanted);

      const [before, now] = [former, workload].map((each) => recordedView([each, ...rest], () => true));
      const obstacle = obstacleTo(workload, { before, now, hooks: () => [], causeOf: () => undefined });
      expect(obstacle ? 'stuck' : 'complete').toBe(await rolledOut(namespace, true));
    },
  );

  test('endpoints', async () => {
    await makeNamespace('ends');
    const container = { ports: [{ name: 'http', containerPort: 80 }] };
    const workload = await create('ends', deployment({ container, pod: { nodeName: 'node' } }));
    await rolledOut('ends');
    const view = recordedView([workload], () => true);
    for (const [i, each] of SERVICES.entries()) {
      const made = await create('ends', service({ name: `s${i}`, ...each }));
      const { subsets = [] } = await until(async () => (await read('ends', `endpoints/s${i}`))[0]);
      const resolves = podLinks(inNamespace(made, 'ends')).every((link) => resolve(link, view).length > 0);
      expect.soft(resolves, JSON.stringify(each)).toBe(subsets.some(({ ports }) => ports));
    }
  });
});
