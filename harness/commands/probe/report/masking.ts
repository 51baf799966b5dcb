import type { SecretMask } from '../../../state/secrets/secret-mask.ts';
import type { ProbeDocument } from './document.ts';

export function maskedDocument(document: ProbeDocument, { text, value }: SecretMask): ProbeDocument {
  return {
    ...document,
    findings: document.findings.map(({ probe, severity, message, repro, id, ...rest }) => {
      return { probe, severity, message: text(message), repro, id, ...value(rest) };
    }),
    inconclusive: value(document.inconclusive),
    notes: value(document.notes),
    reach: document.reach && value(document.reach),
  };
}
