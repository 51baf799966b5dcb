import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import prettier from 'prettier';
import { expect, test } from 'vitest';
import { apiVersionOf, typeName } from '../../fakes/cluster/api.ts';
import { schemaOf } from '../../fakes/cluster/schema/of-type.ts';
import { BUILT_IN_TYPES } from '../../fakes/cluster/types/built-in.ts';
import { flagTable } from '../../fakes/flags.ts';
import { GLOBAL_FLAGS } from '../../fakes/kubectl/connection.ts';
import { TABLES } from '../../fakes/printers/table.ts';
import { VERBS } from '../../fakes/kubectl/verb-table.ts';
import { PRINTING } from '../../fakes/kubectl/verb.ts';
import { NOT_MODELLED } from '../../fakes/kubectl/verbs/unmodelled.ts';

import * as helm from '../../fakes/helm/verbs.ts';

const PAGE = fileURLToPath(new URL('../../docs/fakes.md', import.meta.url));

test('docs/fakes.md lists what the code models', async () => {
  const sections = { kubectl: kubectlSection(), helm: helmSection(), types: typesSection() };
  const page = fs
    .readFileSync(PAGE, 'utf8')
    .replace(
      /(<!-- (\w+) -->).*?(<!-- \/\2 -->)/gs,
      (_, start, name, end) => `${start}\n\n${sections[name]}\n\n${end}`,
    );
  for (const name of Object.keys(sections)) expect(page).toContain(`<!-- ${name} -->`);
  const options = { ...(await prettier.resolveConfig(PAGE)), filepath: PAGE };
  await expect(await prettier.format(page, options)).toMatchFileSnapshot(PAGE);
});

function kubectlSection() {
  const isGroup = (name) => Object.keys(VERBS).some((other) => other.startsWith(`${name} `));
  const verbs = Object.entries(VERBS);
  const modelled = verbs.filter(([, { summary }]) => summary !== NOT_MODELLED);
  const missing = verbs.filter(([name, { summary }]) => summary === NOT_MODELLED && !isGroup(name));
  const rows = modelled.map(([name, verb]) => [
    code(name),
    verb.summary,
    flagList(verb.flags.replace(PRINTING, '-o,--output')),
  ]);
  return commands(
    [['any', '', flagList(GLOBAL_FLAGS)], ...rows],
    missing.map(([name]) => name),
  );
}

function helmSection() {
  const byVersion = (flags) =>
    [flagList(flags.both), ...[3, 4].map((major) => flags[major] && `helm ${major}: ${flagList(flags[major])}`)]
      .filter(Boolean)
      .join('; ');
  const rows = [...helm.VERBS].map(([name, verb]) => [code(name), verb.summary, byVersion(verb.flags)]);
  const missing = helm.UNMODELLED_VERBS.filter((name) => name !== '' && name !== 'get');
  return commands([['any', '', byVersion(helm.GLOBAL_FLAGS.flags)], ...rows], missing);
}

function typesSection() {
  const stored = BUILT_IN_TYPES.filter(({ verbs }) => verbs.includes('watch'));
  const isLooselyModelled = (type) => !type.custom && schemaOf(type)['x-kubernetes-preserve-unknown-fields'];
  const marked = (type) => `${type.kind}${isLooselyModelled(type) ? '†' : ''}${TABLES.has(typeName(type)) ? '' : '‡'}`;
  const rows = [...new Set(stored.map(apiVersionOf))].map((version) => [
    code(version),
    stored
      .filter((type) => apiVersionOf(type) === version)
      .map(marked)
      .join(', '),
  ]);
  return table(['API version', 'Kinds'], rows);
}

function commands(rows, missing) {
  return `${table(['Command', 'What it does', 'Flags'], rows)}\n\nNot modelled: ${missing.map(code).join(', ')}.`;
}

function flagList(words = '') {
  const names = flagTable(words).map(({ name, short }) => (short ? `-${short}` : `--${name}`));
  return names.length > 0 ? code([...new Set(names)].join(' ')) : '';
}

function table(head, rows) {
  // Prettier would pad every row to the longest list of flags.
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return ['<!-- prettier-ignore -->', ...lines].join('\n');
}

function code(text) {
  return `\`${text}\``;
}
