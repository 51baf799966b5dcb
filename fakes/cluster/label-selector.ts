import { byBytes, sortedEntries } from '../go/order.ts';
import { show } from '../go/value.ts';
import { objectAt, objectsAt, textAt, textsAt, valueAt } from '../values/paths.ts';
import { at, entries, type Json, type JsonObject } from '../values/json.ts';

/** A LabelSelector in the notation of `--selector`, with its terms in the order of their keys. */
export function spellSelector(selector: Json | undefined): string {
  const exact = sortedEntries(valueAt(selector, 'matchLabels')).map(([key, value]) => ({
    key,
    term: `${key}=${show(value)}`,
  }));
  const others = objectsAt(selector, 'matchExpressions').map((expression) => {
    const [key, operator] = [textAt(expression, 'key'), textAt(expression, 'operator')];
    const set = `${key} ${operator.toLowerCase()} (${textsAt(expression, 'values').sort(byBytes).join(',')})`;
    return { key, term: operator === 'Exists' ? key : operator === 'DoesNotExist' ? `!${key}` : set };
  });
  return [...exact, ...others]
    .sort((a, b) => byBytes(a.key, b.key))
    .map(({ term }) => term)
    .join(',');
}

export function selects(selector: Json | undefined, labels: Json | undefined): boolean {
  const holds = (term: JsonObject) => {
    const value = at(labels, textAt(term, 'key'));
    const operator = textAt(term, 'operator');
    const found = typeof value === 'string' && (operator.includes('Exist') || textsAt(term, 'values').includes(value));
    return found !== operator.includes('Not');
  };
  const exact = entries(objectAt(selector, 'matchLabels')).every(([key, value]) => at(labels, key) === value);
  return Boolean(selector) && exact && objectsAt(selector, 'matchExpressions').every(holds);
}
