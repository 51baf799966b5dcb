import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'yaml';

const root = path.resolve(import.meta.dirname, '..');

/** A temporary copy of migrations/ with one of the centrepiece's four faulty variants, which are its red proofs. */
export function faultyChain(variant) {
  const { cases } = parse(fs.readFileSync(path.join(root, 'cases/3-database-version.case.yaml'), 'utf8'));
  const proof = cases.flatMap(({ red = [] }) => red).find(({ name }) => name.startsWith(`${variant}: `));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'faulty-'));
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  fs.cpSync(path.join(root, 'migrations'), folder, { recursive: true });
  const parts = fs.readFileSync(path.join(folder, '3'), 'utf8').split(proof.replace);
  if (parts.length !== 2) throw new Error(`variant ${variant} no longer applies`);
  fs.writeFileSync(path.join(folder, '3'), parts.join(proof.with));
  return folder;
}
