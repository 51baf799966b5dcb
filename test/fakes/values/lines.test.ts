import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lastLines, linesOf, linesWith } from '../../../fakes/values/lines.ts';

test('the line readers agree with splitting the whole text', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n') });
  const property = fc.property(texts, fc.integer({ min: 1, max: 4 }), (text, most) => {
    const lines = text.split('\n');
    expect([...linesOf(text)]).toEqual(lines.filter(Boolean));
    expect(lastLines(text, most)).toEqual(lines.filter((line) => line.trim()).slice(-most));
    expect(linesWith(text, 'ab')).toEqual([...new Set(lines.filter((line) => line.includes('ab')))]);
  });
  fc.assert(property, { seed: 12, numRuns: 500 });
});
