import type { Command } from 'commander';
import { caseFileJsonSchema, projectJsonSchema } from '../case/schema/json-schema.ts';

export function define(command: Command): void {
  command
    .option('--project', 'that of seatrial.yaml instead')
    .addHelpText('after', '\nExample:\n  seatrial schema > case.schema.json')
    .action(({ project }: { project?: boolean }) => {
      process.stdout.write(`${JSON.stringify(project ? projectJsonSchema() : caseFileJsonSchema())}\n`);
    });
}
