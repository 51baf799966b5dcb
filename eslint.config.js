import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// Imports point one way: cli -> run, probe, rehearse, mutate -> attempt -> fakes, and kubectl, helm -> cluster -> go.
const commands = ['run', 'probe', 'rehearse', 'mutate'];
const mayNotImport = {
  'fakes/go': ['harness', 'kubectl', 'helm', 'shim', 'encoding', 'cluster(?!/value)'],
  'fakes/cluster': ['harness', 'kubectl', 'helm', 'shim', 'encoding'],
  'fakes/{encoding,shim}': ['harness', 'kubectl', 'helm'],
  'fakes/kubectl': ['harness', 'helm', 'shim'],
  'fakes/helm': ['harness', 'shim'],
  'harness/{attempt,real}': ['cli', 'case', 'expect', 'report', ...commands],
  'harness/{case,expect}': ['cli', ...commands],
  'harness/{run,probe,rehearse,mutate,report}': ['cli'],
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
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'max-lines': ['error', { max: 300 }],
    },
  },
  Object.entries(mayNotImport).map(([folder, others]) => ({
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: `^(\\.\\./)+(${others.join('|')})/`, message: 'Imports point one way.' }] },
      ],
    },
  })),
);
