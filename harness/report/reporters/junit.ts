import { countOf, type Reporter, type TestResult } from '../run-report.ts';
import { validText } from '../text.ts';
import { plainMarkup } from '../../../fakes/values/text.ts';
import { groupBy } from '../../../fakes/values/groups.ts';

/** JUnit XML with a suite for each file, as bats writes it. */
export function junit(): Reporter {
  return {
    end({ cases, errors }) {
      // A dashboard reads only this file, so an error of the whole run is written as a failed test.
      const runFailure = { name: 'seatrial run', status: 'failed', file: 'seatrial', durationMs: 0 } as const;
      const all: TestResult[] = [...cases, ...errors.map((message) => ({ ...runFailure, message }))];
      const suites = groupBy(all, ({ file }) => file).map((results) =>
        element('testsuite', { name: results[0].file, ...totals(results) }, `\n${results.map(testCase).join('')}`),
      );
      const { skipped, ...overall } = totals(all);
      return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', overall, `\n${suites.join('')}`)}`;
    },
  };
}

function testCase({ name, status, file, line, durationMs, reason = '', message = '', output }: TestResult): string {
  const [summary] = message.split('\n');
  const children = [
    status === 'failed' && element('failure', { type: 'failure', message: summary }, escape(message)),
    status === 'skipped' && element('skipped', { message: reason }, escape(reason)),
    output && element('system-out', {}, escape(output)),
  ];
  const attributes = { classname: file, name, time: durationMs / 1000, file, line };
  return element('testcase', attributes, children.filter(Boolean).join(''));
}

function totals(results: TestResult[]) {
  return {
    tests: results.length,
    failures: countOf(results, 'failed'),
    errors: 0,
    skipped: countOf(results, 'skipped'),
    time: results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000,
  };
}

function element(tag: string, attributes: Record<string, string | number | undefined>, content: string): string {
  // A parser turns an attribute's tabs and newlines into spaces.
  const pairs = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escape(String(value), /[<>&"\t\n]/g)}"`,
  );
  return `<${tag}${pairs.join('')}>${content}</${tag}>\n`;
}

function escape(text: string, special = /[<>&]/g): string {
  return plainMarkup(validText(text).replace(special, (character) => `&#${character.charCodeAt(0)};`));
}
