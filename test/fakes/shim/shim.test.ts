import { expect, test } from 'vitest';
import { project } from '../../project.ts';

async function bash(script, files = {}) {
  const { stdout, stderr, exitCode } = await project(files).seatrial([
    'exec',
    '--',
    'bash',
    '-euo',
    'pipefail',
    '-c',
    script,
  ]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  return stdout;
}

test('200 overlapping calls each get their own answer', async () => {
  const script = `for i in $(seq 200); do
      { sleep 0; [ "$(kubectl create cm c$i --from-literal=n=$i -o jsonpath={.data.n})" = $i ] && echo right; } &
    done | wc -l`;
  expect(Number(await bash(script))).toBe(200);
});

test('stdin is left alone unless the real command would read it', async () => {
  expect(await bash('printf "a\\nb\\n" | while read -r name; do kubectl create cm "$name"; done')).toBe(
    'configmap/a created\nconfigmap/b created\n',
  );
});

test("paths mean the caller's descriptors and folder", async () => {
  const script = `cd sub; kubectl create -f cm.yaml -o name
    kubectl patch cm c --patch-file <(echo 'data: {a: "1"}') -o name
    kubectl patch cm c --patch-file /dev/fd/3 -o jsonpath={.data} 3<<<'data: {b: "2"}'`;
  const files = { 'sub/cm.yaml': '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}' };
  expect(await bash(script, files)).toBe('configmap/c\nconfigmap/c\n{"a":"1","b":"2"}');
});

test('arguments hold any bytes, and output stays text', async () => {
  const script = `text=$'it\\'s $(touch x) \`touch x\` %s \\\\n\\n\\n'; big=$(printf '%0120000d' 0)
    for value in "$text" "$big" $'\\x01\\x81\\xff é'; do
      kubectl create secret generic s --dry-run=client --from-literal=k="$value" -o jsonpath={.data.k} | base64 -d | cmp - <(printf %s "$value")
    done
    kubectl create cm c --from-literal=k="$text" -o jsonpath={.data.k} | cmp - <(printf %s "$text"); ls`;
  expect(await bash(script)).toBe('');
});

test('output may be 100 MB, and a closed pipe kills the fake', async () => {
  const script = `head -c 1000000 /dev/zero | tr '\\0' x > big; kubectl create cm c --from-file=big >/dev/null
    kubectl get cm c -o jsonpath="$(printf '{.data.big}%.0s' $(seq 100))" | wc -c
    kubectl get cm c -o json | head -c 1 >/dev/null || echo $?
    kubectl get cm -o name`;
  expect((await bash(script)).trim()).toBe('100000000\n141\nconfigmap/c');
});

test('a script has real pipes', async () => {
  const { stdout, stderr } = await project().seatrial(['exec', '--', 'sh', '-c', 'echo both | tee /dev/stderr']);
  expect([stdout, stderr]).toEqual(['both\n', 'both\n']);
});

test.each([
  ['a call', 'kubectl get cm "$(printf %04000d 0)"'],
  ['its input', 'kubectl create cm c --from-file=big'],
])('no room for %s stops the run, however the script hides it', async (_, call) => {
  // A limit on the size of files fails a write as a full disk does.
  const script = `trap '' XFSZ; ulimit -f 1; ${call} 2>/dev/null || true`;
  const { exitCode, stderr } = await project({ big: 'x'.repeat(4000) }).seatrial(['exec', 'bash', '-c', script]);
  expect([exitCode, stderr]).toEqual([125, expect.stringMatching(/^seatrial: a call .* is the disk full/)]);
});
