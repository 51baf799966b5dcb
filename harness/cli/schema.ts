import type { Command } from 'commander';
import { caseFileJsonSchema } from '../case/json-schema.ts';

export function define(command: Command): void {
  command
    .addHelpText('after', '\nExample:\n  seatrial schema > case.schema.json')
    .action(() => void process.stdout.write(`${JSON.stringify(caseFileJsonSchema())}\n`));
}
