import { readQuantity } from '../../cluster/schema/scalars.ts';
import { byBytes } from '../../go/order.ts';
import { Failure } from '../failure.ts';

/** The quantities of a flag such as `--limits=cpu=1,memory=1Gi`. */
export function readAmounts(text: string): Record<string, string> {
  const amounts = (text === '' ? [] : text.split(',')).map((statement) => {
    const [name = '', amount, ...more] = statement.split('=');
    if (amount === undefined || more.length > 0)
      throw new Failure(`Invalid argument syntax ${statement}, expected <resource>=<value>`);
    const quantity = readQuantity(amount);
    if (quantity instanceof Error) throw new Failure(quantity.message);
    return [name, quantity] as const;
  });
  return Object.fromEntries(amounts.sort(([a], [b]) => byBytes(a, b)));
}
