import { goJson } from '../go/json.ts';
import { quote } from '../go/quote.ts';
import { plain, show, showSyntax, type GoValue } from '../go/value.ts';
import { bytesOf } from './go-template/bytes.ts';
import { execute } from './go-template/execute.ts';
import { parseTemplate } from './go-template/parse.ts';
import { findResults, resultText } from './jsonpath/find.ts';
import { parseJsonPath } from './jsonpath/parse.ts';
import { reworded, type Printer } from './printer.ts';

export function jsonPathPrinter(source: string, allowMissing: boolean, { asJson = false } = {}): Printer {
  const path = reworded(
    () => parseJsonPath(source),
    (message) => `error parsing jsonpath ${source}, ${message}`,
  );
  const text = (values: GoValue[]) =>
    asJson
      ? `${goJson(
          values.map((value) => plain(value) ?? null),
          { indent: 4 },
        )}\n`
      : values.map(resultText).join(' ');
  return (object, out) => {
    const results = reworded(
      () => findResults(path, object, allowMissing),
      (message) => {
        const details = debugging(message, source, { 'object given to jsonpath engine': showSyntax(object) });
        return `error executing jsonpath ${quote(source)}: ${details}\n`;
      },
    );
    out(results.map(text).join(''));
  };
}

export function goTemplatePrinter(source: string, allowMissing: boolean): Printer {
  const template = reworded(
    () => parseTemplate(source),
    (message) => `error parsing template ${source}, ${message}`,
  );
  return (object, out) => {
    let written = '';
    try {
      reworded(
        () => execute(template, object, allowMissing, (text) => (written += text)),
        (message) => {
          // kubectl writes these details to stdout, after what the template had written.
          const data = { 'raw data': goJson(object), 'object given to template engine': show(object) };
          written += debugging(message, source, data);
          return `error executing template ${quote(source)}: ${message}`;
        },
      );
    } finally {
      out(bytesOf(written));
    }
  };
}

function debugging(message: string, template: string, data: Record<string, string>): string {
  const facts = Object.entries({ template, ...data }).map(([name, text]) => `\t${name} was:\n\t\t${text}\n`);
  return `Error executing template: ${message}. Printing more information for debugging the template:\n${facts.join('')}\n`;
}
