import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { apiVersionOf } from '../../../../fakes/cluster/api.ts';
import { schemaOf } from '../../../../fakes/cluster/schema/of-type.ts';
import { BUILT_IN_TYPES } from '../../../../fakes/cluster/types/built-in.ts';
import { needs, REAL } from '../../../needs.ts';

const CLI = fileURLToPath(new URL('../../../../dist/cli.js', import.meta.url));

needs(...REAL)('the built-in structs', () => {
  test("have the fields, types and merge keys of the server's OpenAPI", { timeout: 120_000 }, async () => {
    const { stdout } = await execa('node', [
      CLI,
      'exec',
      '--backend',
      'real',
      '--',
      'kubectl',
      'get',
      '--raw',
      '/openapi/v2',
    ]);
    const { definitions } = JSON.parse(stdout);
    const resolve = (node) => ({ ...definitions[node.$ref?.split('/').at(-1)], ...node });
    const found = BUILT_IN_TYPES.flatMap((type) => {
      const describes = (names) => names.kind === type.kind && apiVersionOf(names) === apiVersionOf(type);
      const real = Object.values(definitions).find((one) => one['x-kubernetes-group-version-kind']?.some(describes));
      return differences(schemaOf(type), real, type.kind, resolve);
    });
    expect(found).toEqual([]);
  });
});

function differences(ours, node, path, resolve) {
  if (!ours) return [`${path} is missing`];
  if (!node) return [`${path} is not real`];
  const real = resolve(node);
  const merges = real['x-kubernetes-patch-strategy']?.includes('merge');
  const mergeKey = merges ? (real['x-kubernetes-patch-merge-key'] ?? '') : undefined;
  const open = ours['x-kubernetes-preserve-unknown-fields'];
  const keys = new Set(Object.keys({ ...ours.properties, ...(!open && real.properties) }));
  const children = [
    ...[...keys].map((key) => [ours.properties?.[key], real.properties?.[key], `${path}.${key}`]),
    ...['items', 'additionalProperties'].filter((key) => ours[key]).map((key) => [ours[key], real[key], `${path}[]`]),
  ];
  return [
    ...(ours.type && ours.type !== real.type ? [`${path} is ${real.type}`] : []),
    ...(ours.mergeKey === mergeKey ? [] : [`${path} merges on ${mergeKey}`]),
    ...children.flatMap((child) => differences(...child, resolve)),
  ];
}
