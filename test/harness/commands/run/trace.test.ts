import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../../../project.ts';

const map = (name, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'a', name, ...metadata },
});
const secret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'a', name: 's' },
  data: { key: btoa('hunter2-hunter2') },
};

async function traced(files, flags = []) {
  const { stdout, exitCode } = await project(files).seatrial(['run', '-x', '-F', 'json', 'a.case.yaml', ...flags]);
  return { exitCode, cases: JSON.parse(stdout).cases };
}

describe.skipIf(process.platform !== 'linux')('-x', () => {
  test('shows each line as often as it runs, with calls, answers, changes and their causes in order', async () => {
    const owned = map('child', {
      ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'parent', uid: 'u' }],
    });
    const { cases } = await traced({
      'm/lib.sh': 'mark() {\n  kubectl label cm kept -n a "$1=yes"\n}\n',
      'm/1': `#!/bin/sh
. "$(dirname "$0")/lib.sh"
for i in 1 2 3; do :; done
name=$(kubectl get cm parent -n a -o name | cut -d/ -f2)
[ -z "$name" ] || mark seen
curl example
kubectl get cm none -n a || kubectl delete cm "$name" -n a --wait=false
`,
      'a.case.yaml': {
        cases: [
          {
            name: 'a',
            script: 'm/1',
            controllers: 'all',
            stubs: [{ call: { command: 'curl' }, reply: { stdout: 'ok' } }],
            state: [map('parent', { uid: 'u' }), owned, map('kept')],
          },
        ],
      },
    });
    expect(cases[0].output).toMatchInlineSnapshot(`
      "trace:
        m/1:2  . "$(dirname "$0")/lib.sh"
        m/1:3  :
        m/1:3  :
        m/1:3  :
        m/1:4  name=$(kubectl get cm parent -n a -o name | cut -d/ -f2)
          $ kubectl get cm parent -n a -o name
            > configmap/parent
        m/1:5  [ -z "$name" ]
        m/1:5  mark seen
        m/lib.sh:2  kubectl label cm kept -n a "$1=yes"
          $ kubectl label cm kept -n a seen=yes
            > configmap/kept labeled
            ~ ConfigMap/a/kept
                + metadata.labels.seen "yes"
        m/1:6  curl example
          $ curl example  (by a stub)
            > ok
        m/1:7  kubectl get cm none -n a
          $ kubectl get cm none -n a  (exit 1)
            2> Error from server (NotFound): configmaps "none" not found
        m/1:7  kubectl delete cm "$name" -n a --wait=false
          $ kubectl delete cm parent -n a --wait=false
            > configmap "parent" deleted from a namespace
            - ConfigMap/a/parent
        exit 0
        then the cluster settles
          - ConfigMap/a/child <- owned by ConfigMap/a/parent <- deleted by kubectl delete cm parent -n a --wait=false"
    `);
  });

  test('leaves the streams and the exit code as they are, also for a script that prints its own commands', async () => {
    const script = `#!/usr/bin/env bash\ntrap 'echo "$BASH_COMMAND"' ERR\nset -x\nfalse\nexit 3\n`;
    const expected = { exit: 3, stdout: { matches: '^false$' }, stderr: { matches: '^\\+ false$' } };
    const { exitCode, cases } = await traced({
      'm/1': script,
      'a.case.yaml': { cases: [{ name: 'a', script: 'm/1', expect: expected }] },
    });
    expect(exitCode).toBe(0);
    expect(cases[0].output).toMatch(/m\/1:4 {2}false\n.*m\/1:5 {2}exit 3\n {2}exit 3$/s);
  });

  test('follows inline scripts through faults and attempts, and stops at the attempt that fails', async () => {
    const { exitCode, cases } = await traced({
      'a.case.yaml': `cases:
  - name: a
    script:
      inline: |
        kubectl create cm c
    attempts:
      - { faults: [{ call: { verb: create }, kill: after }], expect: { exit: 137 } }
      - {}
      - {}
`,
    });
    expect(exitCode).toBe(1);
    expect(cases[0].output).toMatchInlineSnapshot(`
      "trace:
        attempt 1 of 3
        a.case.yaml:5  kubectl create cm c
          $ kubectl create cm c  (killed, by a fault)
            + ConfigMap/default/c
        exit 137
        attempt 2 of 3
        a.case.yaml:5  kubectl create cm c
          $ kubectl create cm c  (exit 1)
            2> error: failed to create configmap: configmaps "c" already exists
        exit 1"
    `);
  });

  test("masks Secrets' values in answers, arguments and changes", async () => {
    const files = {
      'm/1': `#!/bin/sh
value=$(kubectl get secret s -n a -o 'jsonpath={.data.key}' | base64 -d)
kubectl annotate secret s -n a "copy=$value"
kubectl patch secret s -n a -p "{\\"stringData\\":{\\"key\\":\\"$(echo xy)z\\"}}" >/dev/null
`,
      'state.json': secret,
      'a.case.yaml': { cases: [{ name: 'a', script: 'm/1', state: 'state.json' }] },
    };
    const leaks = new RegExp(`hunter2|${secret.data.key.slice(0, 10)}|${btoa('xyz')}`);
    const [masked, shown] = await Promise.all([traced(files), traced(files, ['--show-secrets'])]);
    expect(masked.cases[0].output).toContain('~ data.key');
    expect(masked.cases[0].output).not.toMatch(leaks);
    expect(shown.cases[0].output).toContain('copy=hunter2-hunter2');
  });

  test('says so if the traced run went another way', async () => {
    const { folder, write, seatrial } = project();
    write('m/1', `#!/bin/sh\nmkdir '${folder}/once' || kubectl get cm\n`);
    write('a.case.yaml', { cases: [{ name: 'a', script: 'm/1' }] });
    expect((await seatrial(['run', '-x', 'a.case.yaml'])).stdout).toContain('note: the trace is of a second run');
  });
});

test('--log and --save-state save one case, also one that fails, and refuse several', async () => {
  const script = {
    inline: `kubectl create cm c --from-literal "k=$(kubectl get secret s -n a -o 'jsonpath={.data.key}')"`,
  };
  const { seatrial, read, folder } = project({
    'state.json': secret,
    'a.case.yaml': {
      script,
      state: 'state.json',
      complete: true,
      cases: [{ name: 'one', attempts: [{}, {}] }, { name: 'two' }],
    },
  });
  const flags = ['run', 'a.case.yaml', '--log', 'calls.jsonl', '--save-state', 'after.json'];
  const several = await seatrial(flags);
  expect(several).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(/--log needs one case, and 2 match.*one\n.*two/s),
  });

  expect((await seatrial([...flags, '-f', 'one'])).exitCode).toBe(1);
  const calls = read('calls.jsonl').trim().split('\n').map(JSON.parse);
  expect(calls.map(({ attempt, verb, exit }) => `${attempt} ${verb} ${exit}`)).toEqual([
    '1 get 0',
    '1 create 0',
    '2 get 0',
    '2 create 1',
  ]);
  expect(read('calls.jsonl')).not.toContain(secret.data.key);
  expect(fs.statSync(`${folder}/after.json`).mode & 0o777).toBe(0o600);
  expect(JSON.parse(read('after.json')).seatrial.complete).toBe(true);
  expect((await seatrial(['exec', '--state', 'after.json', 'kubectl', 'get', 'cm', 'c', '-o', 'name'])).stdout).toBe(
    'configmap/c\n',
  );
});
