import type { ListCheck } from '../../case/schema/expect.ts';
import { matchesGlob } from '../../objects/reference.ts';
import { mentions } from '../../objects/stamp.ts';
import { HELM_RELEASE } from '../../../fakes/tool.ts';
import { checkEntries } from './entries.ts';
import { everSeen, neverExisted } from '../cannot-fail/existence.ts';
import { cannotFail, type Evidence, type Failure } from '../failure.ts';

const PLACE = /^[a-z0-9*-]+\/[a-z0-9.*-]+$/;

/** Checks warnings or needs-attention entries. Their phrases often name an object. */
export function checkLines(check: ListCheck<string>, noun: string, items: string[], evidence: Evidence): Failure[] {
  const { excludes = [], ...wanted } = check;
  const seen = excludes.length > 0 ? everSeen(evidence) : [];
  const places = seen.flatMap(({ metadata: { namespace, name, labels } }) =>
    namespace === undefined ? [] : [`${namespace}/${labels?.owner === 'helm' ? labels.name : name}`],
  );
  return [
    ...checkEntries(wanted, { noun, items, matches: mentions, show: String }),
    ...excludes.flatMap((phrase) => {
      const place = placeOf(phrase, evidence);
      // Scripts write `shop/db`, so that is also what `hr/shop/db` and `shop/*` forbid.
      const spellings = [
        phrase,
        ...new Set(place === undefined ? [] : places.filter((each) => matchesGlob(place, each))),
      ];
      const matches = (item: string) => spellings.some((spelling) => mentions(item, spelling));
      const failures = checkEntries({ excludes: [phrase] }, { noun, items, matches, show: String });
      if (failures.length > 0 || place === undefined) return failures;
      const why =
        place === phrase ? spellings.length === 1 && `${phrase} never existed` : neverExisted(phrase, evidence);
      return why ? [cannotFail(['excludes'], why)] : [];
    }),
  ];
}

/** The `NAMESPACE/NAME` of a phrase that is one, or that is `TYPE/NAMESPACE/NAME`. */
function placeOf(phrase: string, { attempt: { types } }: Evidence): string | undefined {
  if (PLACE.test(phrase)) return phrase;
  const [type = '', ...rest] = phrase.split('/');
  const isType = type === HELM_RELEASE || types.resolve(type)?.namespaced;
  return isType && PLACE.test(rest.join('/')) ? rest.join('/') : undefined;
}
