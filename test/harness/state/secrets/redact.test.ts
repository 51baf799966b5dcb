import { expect, test } from 'vitest';
import { redact } from '../../../../harness/state/secrets/redact.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const MARK = { 'seatrial.dev/redacted': 'true' };
const secret = (metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'login', ...metadata },
  data: { password: btoa('sesame') },
});
const release = (values, annotations) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'db', annotations },
  spec: { values },
});

test('a Secret keeps its keys and loses its values and every copy of them', () => {
  const annotations = {
    [LAST_APPLIED]: JSON.stringify(secret()),
    'objectset.rio.cattle.io/applied': 'H4sI',
    note: 'a',
  };
  expect(redact(secret({ annotations }))).toEqual({
    ...secret({ annotations: { note: 'a', ...MARK } }),
    data: { password: btoa('REDACTED') },
  });
});

test('a Secret inside another object is redacted too', () => {
  const embedded = { apiVersion: 'v1', kind: 'Secret', stringData: { password: 'sesame' } };
  const redacted = { ...embedded, stringData: { password: 'REDACTED' } };
  expect(redact(release({ extra: [embedded], size: 1 }))).toEqual(release({ extra: [redacted], size: 1 }, MARK));
});

test('a last-applied copy that embeds a Secret is dropped', () => {
  const annotations = { [LAST_APPLIED]: JSON.stringify(release({ extra: [secret()] })) };
  expect(redact(release({}, annotations))).toEqual(release({}, MARK));
});

test('a release that helm keeps in a ConfigMap is redacted', () => {
  const stored = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', labels: { owner: 'helm' } } };
  expect(redact({ ...stored, data: { release: 'H4sI' } }).data).toEqual({ release: btoa('REDACTED') });
});

test('a mere reference to a Secret changes nothing', () => {
  const values = { from: [{ apiVersion: 'v1', kind: 'Secret', name: 'login' }] };
  const plain = release(values, { [LAST_APPLIED]: JSON.stringify(release(values)) });
  expect(redact(plain)).toBe(plain);
});
