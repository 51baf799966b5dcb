import fs from 'node:fs';
import path from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript';
import ts from 'typescript-eslint';

// A folder imports only from itself and from those listed before it. docs/architecture.md has a row for each layer.
export const LAYERS = [
  ['fakes/values', 'fakes/go', 'fakes/encoding'],
  ['fakes/cluster'],
  ['tool.ts', 'flags.ts', 'rest', 'printers', 'kubectl', 'helm', 'shim'].map((name) => `fakes/${name}`),
  ['fakes/controllers'],
  ['harness/system', 'harness/objects'],
  ['harness/attempt', 'harness/backends', 'harness/state'],
  ['harness/timeline', 'harness/charts', 'harness/fleet', 'harness/upgrade'],
  ['harness/checks'],
  ['harness/case', 'harness/expect'],
  ['harness/shard', 'harness/repro', 'harness/report', 'harness/edits', 'harness/draft'],
  ['harness/commands'],
  ['harness/api', 'harness/cli', 'harness/index.ts', 'harness/vitest.ts'],
];

const ROOT = import.meta.dirname;
const FOLDERS = LAYERS.flat();
const rowOf = (file) => FOLDERS.findIndex((folder) => `${path.relative(ROOT, file)}/`.startsWith(`${folder}/`));
/** Each command is a folder of its own, so that none imports another. */
const folderOf = (file) => /^harness\/commands\/[^/]+/.exec(path.relative(ROOT, file))?.[0] ?? FOLDERS[rowOf(file)];

/** Every file of its own folder that a file leads to. Rows cannot form a circle, so other folders do not matter. */
function reachedFrom(start) {
  const reached = new Set([start]);
  for (const file of reached) {
    const names = fs.existsSync(file) ? typescript.preProcessFile(fs.readFileSync(file, 'utf8')).importedFiles : [];
    for (const target of names.map(({ fileName }) => path.resolve(path.dirname(file), fileName)))
      if (folderOf(target) === folderOf(start)) reached.add(target);
  }
  return reached;
}

/** Holds the rows, and refuses circles of files. Type imports and `import()` count too. */
const oneWay = {
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportNamedDeclaration[source], ExportAllDeclaration'(node) {
      if (!/^\..*\.ts$/.test(node.source.value)) return;
      const { filename } = context;
      const target = path.resolve(path.dirname(filename), node.source.value);
      const isOwn = folderOf(target) === folderOf(filename);
      if (rowOf(target) < 0) context.report({ node, message: 'Add its folder to LAYERS in eslint.config.js.' });
      else if (isOwn ? reachedFrom(target).has(filename) : rowOf(target) >= rowOf(filename))
        context.report({ node, message: isOwn ? 'This closes a circle of files.' : 'Imports point one way.' });
    },
  }),
};

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { 'no-undef': 'off', '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['{harness,fakes}/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { imports: { rules: { 'one-way': oneWay } } },
    rules: {
      'imports/one-way': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'max-lines': ['error', { max: 300 }],
    },
  },
);
