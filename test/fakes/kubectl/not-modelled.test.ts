import { expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { invoke, KUBECONFIG } from './invoke.ts';

test.each([
  ['get cm --context production', '--context production'],
  ['get cm --cluster production', '--cluster production'],
  ['get cm --user admin', '--user admin'],
  ['get cm --kubeconfig /other', '/other'],
  ['get cm -s https://127.0.0.1:1', '--server'],
  ['get cm --as someone', '--as'],
  ['get cm --token x', '--token'],
  ['get cm -v 6', '-v'],
  ['config use-context production', 'production'],
  ['get cm,secret -w', 'a watch of several types'],
  ['exec a -- true', 'kubectl exec (stub'],
  ['set selector svc/a b=c', 'kubectl set selector (stub'],
  ['rollout undo deploy/a --dry-run=client', '--dry-run=client'],
  ['apply -k .', '--kustomize'],
  ['apply -f https://example.invalid/a.yaml', 'URL'],
  ['get --raw /metrics', '/metrics'],
  ['get --help', '--help'],
])('%s is not modelled', async (line, named) => {
  const error = await (await invoke(line)).run().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NotModelled);
  expect(error.message).toContain(named);
});

test.each(['/other', `${KUBECONFIG}:/other`])('KUBECONFIG=%s is another cluster', async (value) => {
  await expect((await invoke('get cm', { env: { KUBECONFIG: value } })).run()).rejects.toThrow(NotModelled);
});

test.each([
  ['get cm', {}],
  ['get cm --context seatrial --request-timeout 5s -v=0 --cache-dir /tmp --chunk-size 5', { KUBECONFIG }],
  ['get cm --kubeconfig ./kubeconfig', { KUBECONFIG: '/other' }],
])("%s reaches the script's own cluster", async (line, env) => {
  expect(await (await invoke(line, { env })).run()).toBe(0);
});
