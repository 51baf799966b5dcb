import fs from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { InputError } from '../../../../fakes/values/errors.ts';
import { loadCases } from '../../../../harness/case/load/case-file.ts';
import { findFiles } from '../../../../harness/case/load/find-files.ts';
import { project, ROOT } from '../../../project.ts';

const schema = JSON.parse(fs.readFileSync(path.join(ROOT, 'dist/case.schema.json'), 'utf8'));
const isValid = new Ajv({ validateFormats: false }).compile(schema);
const withCase = (keys) => `script: s\ncases:\n  - {name: a, ${keys}}`;

function verdicts(text) {
  const { folder } = project({ 'a.case.yaml': text, s: '#!/bin/sh' });
  try {
    return { schema: isValid(parse(text)), validator: loadCases([`${folder}/a.case.yaml`]).length > 0 };
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return { schema: isValid(parse(text)), validator: false };
  }
}

test('every example case file is valid', () => {
  const files = findFiles([path.join(ROOT, 'cases')]);
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => !isValid(parse(fs.readFileSync(file, 'utf8'), { merge: true })))).toEqual([]);
});

test.each([
  'script: s\nenv: {A: 1}\nexpect: {exit: nonzero}\nshell: [bash, dash]\ncases: [{name: a}]',
  withCase('each: [{code: 3, error: timeout}], expect: {exit: <code>}, faults: [{call: {}, error: <error>}]'),
  withCase('each: [{all: {exit: 1}, who: a/b}], expect: <all>, state: [{release: <who>}]'),
  withCase('each: [{path: $.spec, tag: x}], expect: {objects: {hr/a/b: {<path>: 1}}}, tags: [of:<tag>]'),
])('the schema and the validator both take %j', (text) => {
  expect(verdicts(text)).toEqual({ schema: true, validator: true });
});

test.each([
  'script: s',
  'script: s\ncases: []',
  'script: s\ncases: [{expect: {exit: 0}}]',
  'script: s\nversion: 2\ncases: [{name: a}]',
  'script: s\nexpct: {}\ncases: [{name: a}]',
  withCase('expect: {exits: 0}'),
  withCase('expect: {exit: 256}'),
  withCase('expect: {warnings: []}'),
  withCase('expect: {objects: {hr/a/b: {spec.values: 1}}}'),
  withCase('faults: [{call: {verb: get}, error: slow}]'),
  withCase('state: [{release: no-namespace}]'),
  withCase('state: [{relase: a/b}]'),
  withCase('attempts: [{tags: [a]}]'),
  withCase('each: <rows>'),
])('the schema and the validator both refuse %j', (text) => {
  expect(verdicts(text)).toEqual({ schema: false, validator: false });
});
