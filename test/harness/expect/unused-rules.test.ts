import { expect, test } from 'vitest';
import { runCases } from '../../../harness/index.ts';
import { object, outcome } from '../../outcome.ts';
import { project } from '../../project.ts';

const down = { call: { command: 'curl' }, reply: { exit: 7 } };
const state = [
  { release: 'a/db', finalizers: ['example.com/hold'] },
  object('v1', 'Pod', 'a/p', { spec: { nodeName: 'n', containers: [{ name: 'c', image: 'i' }] } }),
  object('v1', 'Namespace', 'x'),
];
const late = { after: { verb: 'get' }, delay: 5, delete: true };
const release = { after: { verb: 'delete' }, delete: true };
const GET = 'kubectl get hr db -n a';
const then = (...scripts) => scripts.map((inline) => ({ script: { inline } }));
const gone = (name) => ({ objects: { [name]: 'absent' } });

test.each([
  ['true', { stubs: [down] }, 'never gave its failing reply'],
  ['curl', { stubs: [{ call: down.call, replies: [{}, { exit: 7 }] }] }, 'it answered 1 of the calls'],
  ['curl', { stubs: [{ call: down.call }, down] }, 'never gave its failing reply'],
  ['true', { stubs: [down], attempts: then('true', 'true') }, 'never gave its failing reply'],
  ['true', { stubs: [{ ...down, call: { verb: 'gte' }, optional: true }] }, 'nothing can set off'],
  ['true', { faults: [{ call: { verb: 'gte' }, error: 'timeout', optional: true }] }, 'nothing can set off'],
  [GET, { reactions: [late] }, 'never acted'],
  ['true', { attempts: [{ script: { inline: GET }, reactions: [late] }, {}] }, 'never acted'],
  [
    'true',
    { attempts: [{ script: { inline: GET }, reactions: [{ ...late, object: 'hr/a/no' }] }, ...then('sleep 9')] },
    '"no" not found',
  ],
  ['kubectl delete hr no -n a --ignore-not-found', { reactions: [release] }, 'its object was gone'],
])('%s with %j fails', async (script, keys, message) => {
  expect(await outcome(script, { state, ...keys })).toContain(message);
});

test.each([
  ['true', { stubs: [{ call: down.call }] }],
  ['true', { stubs: [{ ...down, optional: true }] }],
  ['true', { stubs: [down], expect: { calls: [{ command: 'curl', times: 0 }] } }],
  ['true', { stubs: [down], attempts: then('true', '! curl', 'true') }],
  [GET, { reactions: [{ ...late, optional: true }] }],
  [
    'true',
    {
      attempts: [
        { script: { inline: GET }, reactions: [late] },
        { ...then('sleep 9')[0], expect: gone('hr/a/db') },
      ],
    },
  ],
  ['kubectl delete hr db no -n a --ignore-not-found', { reactions: [release], expect: gone('hr/a/db') }],
  ['kubectl delete hr -n a -l no=ne; kubectl delete hr db -n a', { reactions: [{ ...release, always: true }] }],
  ['kubectl delete pod p -n a --timeout 3s', { reactions: [release], expect: gone('pod/a/p') }],
  ['kubectl delete ns x --timeout 3s', { reactions: [release], expect: gone('ns/x') }],
])('%s with %j passes', async (script, keys) => {
  expect(await outcome(script, { state, ...keys })).toBe('passed');
});

test('a failing stub at the top of a file need not act in every case', async () => {
  const { folder } = project({ 'a.case.yaml': { stubs: [down], cases: [{ name: 'a', script: { inline: 'true' } }] } });
  expect(await runCases(folder)).toEqual([{ name: 'a', status: 'passed' }]);
});
