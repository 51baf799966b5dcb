import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { releaseObjects } from '../../../../fakes/helm/seed.ts';
import { chain, rehearse, release, secret, stamp } from '../../commands/rehearse/fleet.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const REPORTS = ['r.txt', 'r.md', 'r.html'].flatMap((file) => ['--report', file]);
const READ = `value=$(kubectl -n a get secret key -o jsonpath='{.data.v}' | base64 -d)`;
const ABORT = `kubectl get hr -A -o json | jq '.items[].spec.values | tonumber' >/dev/null`;
const WORD = 'Zq8xWv3mTr';

/** Everything that a rehearsal printed and wrote. */
async function everything(value, body, flags = []) {
  const state = [stamp(1), secret('a/key', { v: value }), release('a/db', 1)];
  const { stdout, stderr, folder } = await rehearse(chain({ 1: `${READ}\n${body}` }), state, [...REPORTS, ...flags]);
  const cases = path.join(folder, '.seatrial/rehearse');
  const files = [...['r.txt', 'r.md', 'r.html'].map((file) => path.join(folder, file))];
  if (fs.existsSync(cases)) files.push(...fs.readdirSync(cases).map((file) => path.join(cases, file)));
  return [stdout, stderr, ...files.map((file) => fs.readFileSync(file, 'utf8'))].join('\n');
}

test.each([
  ['echoed', WORD, 'echo "WARN $value"; echo "$value" >&2; false'],
  ['echoed as base64', WORD, 'kubectl -n a get secret key -o yaml >&2; false', base64(WORD)],
  [
    'encoded with a user',
    `${WORD}${WORD}`,
    'echo "WARN $(printf "user:$value" | base64)"',
    base64(`user:${WORD}`).slice(8, 18),
  ],
  ['an argument', `it's "${WORD}"`, 'kubectl exec x -- login "$value" || true'],
  ['a long argument', WORD.repeat(40), 'kubectl exec x -- login "$value" || true'],
  [
    'copied',
    `<${WORD}>\n`,
    'kubectl -n a create cm copy --from-literal=v="pw=$value;" --from-literal="${value:1:10}=key"',
    `<${WORD}`,
  ],
  [
    'copied as a number',
    '987654321',
    `kubectl -n a patch hr db --type merge -p '{"spec":{"values":'$value'}}'`,
    '987654321',
  ],
  ['a line of many', `-----BEGIN-----\n${WORD}\n-----END-----`, 'sed "s/^/WARN /" <<<"$value"'],
  ['picked out of settings', `host: db\npassword: ${WORD}`, 'echo "WARN ${value##* }"'],
  ['cut short by jq', `${WORD}${WORD}`, `jq -n --arg v "$value" '$v + 1'`],
  ['created', 'other', `echo WARN ${WORD}; kubectl -n a create secret generic new --from-literal=v=${WORD}`],
  [
    'created and deleted',
    'other',
    `set -x; kubectl -n a create secret generic new --from-literal=v=${WORD}; kubectl -n a delete secret new; false`,
  ],
  ['in a refused patch', 'other', `kubectl -n a patch secret none -p '{"stringData":{"v":"${WORD}"}}' || true`],
  ['replaced', WORD, `kubectl -n a patch secret key -p '{"stringData":{"v":"x"}}'`, base64(WORD)],
  [
    'in a saved case',
    WORD,
    `kubectl -n a get secret key -o json | grep -q '"v"'; ${ABORT.replace('tonumber', '.x')}`,
    base64(WORD),
  ],
])('a value that is %s shows only when asked for', async (_, value, body, telltale = WORD) => {
  expect(await everything(value, body, ['--show-secrets'])).toContain(telltale);
  expect(await everything(value, body)).not.toContain(telltale);
});

test('a changed Secret shows which keys changed, however short their values', async () => {
  const files = chain({ 1: `kubectl -n a patch secret key -p '{"stringData":{"v":"2"}}'` });
  const { cluster } = await rehearse(files, [stamp(1), secret('a/key', { v: '1' })]);
  expect(cluster.changes.map(({ fields }) => fields)).toEqual([
    [{ path: 'data.version', before: '1', after: '2', migrations: ['1'] }],
    [{ path: 'data.v', before: '[secret]', after: '[secret]', migrations: ['1'] }],
  ]);
});

test('the Secrets and credentials inside a helm release are left out of what helm prints', async () => {
  const manifest = [secret('a/key', { v: WORD })];
  const [stored] = releaseObjects({
    namespace: 'a',
    name: 'db',
    values: { adminPassword: 'Hn4kLp9sQe', size: 'large' },
    manifest,
  });
  const files = chain({ 1: '{ helm -n a get manifest db; helm -n a get values db; } | sed "s/^/WARN /"' });
  const { cluster } = await rehearse(files, [stamp(1), stored]);
  expect(cluster.migrations[0].warnings).toEqual(
    expect.arrayContaining(['WARN   v: [secret]', 'WARN adminPassword: [secret]', 'WARN size: large']),
  );
});
