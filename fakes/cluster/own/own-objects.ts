import type { KubeObject } from '../../values/json.ts';
import { withValues } from '../../values/paths.ts';
import { seedUid } from '../identity.ts';
import type { Registry } from '../types/registry.ts';
import type { ServedType } from '../types/served.ts';
import { ownApiServices } from './api-services.ts';
import { OWN_PRIORITY_CLASSES } from './priority-classes.ts';
import { OWN_ROLES } from './roles.ts';

const FIXED = [...OWN_ROLES, ...OWN_PRIORITY_CLASSES];

/** What the server makes for itself. It is stored only once it is written to, so it stays out of lists and diffs. */
export class OwnObjects {
  readonly #types: Registry;
  readonly #time: string;
  readonly #deleted = new Set<string | undefined>();

  constructor(types: Registry, time: string) {
    this.#types = types;
    this.#time = time;
  }

  list(type: ServedType): KubeObject[] {
    if (type.custom) return [];
    const objects = type.kind === 'APIService' ? ownApiServices(this.#types.all(), this.#time) : FIXED;
    return objects
      .filter(({ kind }) => kind === type.kind)
      .map((object) =>
        withValues(object, {
          'metadata.uid': seedUid(type, object.metadata),
          'metadata.resourceVersion': '1',
          'metadata.creationTimestamp': this.#time,
        }),
      )
      .filter(({ metadata }) => !this.#deleted.has(metadata.uid));
  }

  get(type: ServedType, namespace: string | undefined, name: string): KubeObject | undefined {
    return this.list(type).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
  }

  /** Keeps the server's object from showing again where one of its name was deleted. */
  remove(type: ServedType, { metadata }: KubeObject): void {
    this.#deleted.add(this.get(type, metadata.namespace, metadata.name)?.metadata.uid);
  }
}
