import fs from 'node:fs';
import { ROOT } from '../../../project.ts';

export function recipe(name) {
  const [, rest] = fs.readFileSync(`${ROOT}/docs/ci.md`, 'utf8').split(`\`\`\`yaml file=${name}\n`);
  return rest.slice(0, rest.indexOf('```'));
}
