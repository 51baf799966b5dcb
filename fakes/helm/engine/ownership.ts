import { at, type JsonObject, type KubeObject, type Metadata } from '../../values/json.ts';
import { quote } from '../../go/quote.ts';
import type { Release } from './release.ts';

type Owner = Pick<Release, 'name' | 'namespace'>;

/** The object with the label and annotations by which helm knows it as a release's own. */
export function owned(object: JsonObject, owner: Owner): KubeObject {
  const metadata = object.metadata as Metadata | undefined;
  const { label, annotation } = marks(owner);
  const [labels, annotations] = [
    { ...metadata?.labels, ...label },
    { ...metadata?.annotations, ...annotation },
  ];
  return { ...object, metadata: { ...metadata, labels, annotations } } as KubeObject;
}

/** Why a release may not adopt an object. None if it may. */
export function ownershipProblems(object: KubeObject, owner: Owner): string[] {
  return Object.entries(marks(owner)).flatMap(([sort, wanted]) =>
    Object.entries(wanted).flatMap(([key, value]) => {
      const actual = at(object, 'metadata', `${sort}s`, key) as string | undefined;
      if (actual === value) return [];
      const problem =
        actual === undefined
          ? `missing key "${key}": must be set to "${value}"`
          : `key "${key}" must equal "${value}": current value is ${quote(actual)}`;
      return [`${sort} validation error: ${problem}`];
    }),
  );
}

function marks({ name, namespace }: Owner): Record<'label' | 'annotation', Record<string, string>> {
  return {
    label: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotation: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
  };
}
