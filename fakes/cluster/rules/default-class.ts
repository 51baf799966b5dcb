import { at, type KubeObject } from '../../values/json.ts';
import { textAt } from '../../values/paths.ts';

/** The name of the class that an annotation marks as the default. Of several it is the newest, and then the first by name. */
export function defaultClass(classes: KubeObject[], ...annotations: string[]): string | undefined {
  const created = (object: KubeObject) => Date.parse(textAt(object, 'metadata.creationTimestamp'));
  return classes
    .filter(({ metadata }) => annotations.some((key) => at(metadata.annotations, key) === 'true'))
    .sort((a, b) => created(b) - created(a))[0]?.metadata.name;
}
