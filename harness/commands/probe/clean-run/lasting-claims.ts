import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import type { Change } from '../../../objects/compare.ts';
import { identity } from '../../../objects/reference.ts';

/** The claims and volumes that outlive a clean run. One that is deleted and made anew looks the same, but is empty. */
export class LastingClaims {
  /** By identity. A uid that differs between the two clean runs, as every one does on a real server, says nothing. */
  readonly #uids: Map<string, string | undefined>;

  constructor(first: Attempt, second: Attempt) {
    const uidsIn = (objects: KubeObject[]) =>
      new Map(objects.filter(holdsData).map((object) => [identity(object), object.metadata.uid]));
    const ends = [uidsIn(first.after), uidsIn(second.after)];
    this.#uids = new Map([...uidsIn(first.before)].filter(([id, uid]) => ends.every((end) => end.get(id) === uid)));
  }

  has(object: KubeObject): boolean {
    return this.#uids.has(identity(object));
  }

  madeAnewIn(objects: KubeObject[]): Change[] {
    return objects.filter(holdsData).flatMap((object): Change[] => {
      const [before, after] = [this.#uids.get(identity(object)), object.metadata.uid];
      if (before === undefined || before === after) return [];
      return [{ change: 'changed', object, fields: [{ path: ['metadata', 'uid'], before, after }] }];
    });
  }
}

function holdsData({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && (kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume');
}
