import type { SecretMask } from '../../../state/secrets/secret-mask.ts';
import type { MigrationReport, ObjectChange, Observation } from './document.ts';

export function maskedChange(change: ObjectChange, mask: SecretMask): ObjectChange {
  const { kind, name, namespace } = change;
  const fields = change.fields.map(({ path, before, after, migrations }) => ({
    path: mask.text(path),
    before: mask.field(kind, path, before),
    after: mask.field(kind, path, after),
    migrations,
  }));
  return { ...change, name: mask.text(name), namespace: namespace && mask.text(namespace), fields };
}

export function maskedObservation(observation: Observation, { text }: SecretMask): Observation {
  const { message, objects, cause, mend } = observation;
  return {
    ...observation,
    message: text(message),
    objects: objects.map(text),
    cause: cause?.map(text),
    mend: mend && text(mend),
  };
}

export function maskedMigration(report: MigrationReport, { text, value }: SecretMask): MigrationReport {
  const { warnings, output, stamp } = report;
  return {
    ...report,
    reach: report.reach && value(report.reach),
    warnings: warnings.map(text),
    output: output.map(text),
    stamp: stamp && text(stamp),
  };
}
