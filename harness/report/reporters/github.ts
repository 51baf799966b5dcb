import path from 'node:path';
import type { Reporter } from '../run-report.ts';
import { portableText } from '../text.ts';

/** GitHub Actions' workflow commands, which show each failure at its line in the pull request. */
export function github(): Reporter {
  return {
    result({ name, status, file, line, message }) {
      if (status !== 'failed') return '';
      const inRepository = path.relative(process.env.GITHUB_WORKSPACE ?? '.', file);
      const properties = Object.entries({ file: inRepository, line, title: name }).flatMap(([key, value]) =>
        value === undefined ? [] : [`${key}=${escape(String(value), /[%\n:,]/g)}`],
      );
      return `::error ${properties.join(',')}::${escape(message || 'failed')}\n`;
    },
    end: ({ errors }) => errors.map((error) => `::error::${escape(error)}\n`).join(''),
  };
}

function escape(text: string, special = /[%\n]/g): string {
  return portableText(text).replace(special, encodeURIComponent);
}
