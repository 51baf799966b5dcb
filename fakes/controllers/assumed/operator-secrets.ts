import { goJson } from '../../go/json.ts';
import { digest } from '../../values/digest.ts';
import { ApiError, caught } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { isTerminating } from '../../values/object-metadata.ts';
import { conditionOf } from '../../values/object-status.ts';
import { objectAt } from '../../values/paths.ts';
import { ASSUMED, isAssumed } from '../../values/unknown.ts';
import { type Controller, isCore, revisit } from '../controller.ts';
import { adding, Writer } from '../writer.ts';
import { dataOf, declaredSecrets } from './secret-operators.ts';

/** Makes the Secrets that operators would, with unknown values. A key that the state or a chart gives stays as it is. */
export const operatorSecrets: Controller = (context) => {
  const write = new Writer(context);
  /** By the `NAMESPACE/NAME` of their Secrets. */
  const makers = new Map<string, KubeObject>();

  function work(maker: KubeObject): void {
    if (isTerminating(maker) || conditionOf(maker, 'Ready')?.status === 'False') return;
    const { apiVersion, kind, metadata } = maker;
    // Flux sees a change in this where the real values may have changed, although their stand-ins have not.
    const mark = { [ASSUMED]: digest(goJson(maker.spec ?? null), 12) };
    for (const { name, type, isUnowned, isMerged, ...content } of declaredSecrets(maker)) {
      const [data, secret] = [dataOf(content), context.objects.get('Secret', name, metadata.namespace)];
      const annotations = { ...content.annotations, ...mark };
      const ownerReferences = isUnowned ? undefined : [{ apiVersion, kind, name: metadata.name, uid: metadata.uid! }];
      const body = { metadata: { name, namespace: metadata.namespace, annotations, ownerReferences }, data };
      const values = isAssumed(secret)
        ? { data: { ...objectAt(secret, 'data'), ...data }, ...adding(secret!, 'annotations', annotations) }
        : { data: { ...data, ...objectAt(secret, 'data') } };
      if (secret) caught(ApiError, () => write.update(secret, values));
      else if (!isMerged) write.create({ apiVersion: 'v1', kind: 'Secret', type: type || 'Opaque', ...body });
    }
  }

  return ({ before, after }) => {
    const object = after ?? before;
    const { namespace, name } = object.metadata;
    const secrets = after ? declaredSecrets(after) : [];
    for (const each of secrets) makers.set(`${namespace}/${each.name}`, object);
    const isMadeOrGone = isCore(object, 'Secret') && !(before && after);
    const maker = isMadeOrGone ? makers.get(`${namespace}/${name}`) : secrets[0] && object;
    if (maker) revisit(context, maker, 0, work);
  };
};
