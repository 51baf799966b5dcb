import { refuse } from '../../failure.ts';
import { readQuery } from '../../targets/query.ts';
import { FILES, KUSTOMIZE, WRITING, type Verb } from '../../verb.ts';
import { editPodSpecs } from './pod-specs.ts';

export const setServiceAccount: Verb = {
  summary: 'Sets the ServiceAccount of a pod template',
  aliases: ['sa'],
  flags: `${FILES} ${WRITING} --all`,
  unmodelledFlags: `${KUSTOMIZE} --local --record`,
  effect: 'write',
  manager: 'kubectl-set',
  check: ({ args }) => refuse([args.length === 0, 'serviceaccount is required']),
  async plan(call) {
    const patch = { serviceAccountName: call.args.at(-1) };
    const query = await readQuery(call, call.args.slice(0, -1));
    const edit = {
      operation: 'serviceaccount updated',
      failure: 'failed to patch ServiceAccountName ',
      patch: () => patch,
    };
    return { ...query.meaning, payload: patch, run: (world) => editPodSpecs(call, world, query, edit) };
  },
};
