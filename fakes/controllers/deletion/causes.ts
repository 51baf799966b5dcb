import type { KubeObject } from '../../values/json.ts';
import { textAt } from '../../values/paths.ts';
import { type Cause, type ControllerContext, nameOf, whyDeleted } from '../controller.ts';
import type { Owner } from './owners.ts';

export function ownedBy(context: ControllerContext, { reference, object }: Owner): Cause {
  if (!object) {
    const name = `${textAt(reference, 'kind')} ${textAt(reference, 'name')}`;
    return {
      step: `owned by ${name} with uid ${textAt(reference, 'uid')}, which does not exist`,
      mend: 'an owner reference needs the present uid of an owner in the same namespace, or of a cluster-scoped one',
    };
  }
  const because = whyDeleted(context, object);
  return { step: `owned by ${nameOf(object)}`, because, mend: mendFor(nameOf(object), because) };
}

export function tooLate(context: ControllerContext, owner: KubeObject): Cause {
  return {
    step: `owned by ${nameOf(owner)}`,
    because: whyDeleted(context, owner),
    mend: `change the owner references before deleting ${nameOf(owner)}, not after: the collector does not wait`,
  };
}

/** Only the first deletion of a cascade gets a mend, since avoiding that one avoids the rest. */
function mendFor(owner: string, cause: Cause): string | undefined {
  const hasMend = (each: Cause | undefined): boolean => each !== undefined && (!!each.mend || hasMend(each.because));
  if (hasMend(cause)) return undefined;
  return /^deleted by (kubectl|helm) (.* )?(delete|uninstall|replace) /.test(cause.step)
    ? `delete ${owner} with --cascade=orphan to keep what it owns`
    : `first remove the owner references to ${owner} from what must stay`;
}
