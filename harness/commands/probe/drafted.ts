import { namesOf } from '../../../fakes/cluster/types/crd.ts';
import { isCrd, isOfType } from '../../../fakes/cluster/types/seed.ts';
import { counted } from '../../../fakes/values/text.ts';
import { commandLine } from '../../attempt/calls/call.ts';
import { withBackend } from '../../backends/open.ts';
import { controlOf, type Surroundings } from '../../case/surroundings.ts';
import { draft, NO_SANDBOX } from '../../draft/draft.ts';
import { warn } from '../../system/warn.ts';
import type { CleanRun } from './clean-run/clean-run.ts';
import type { Subject } from './clean-run/subject.ts';
import type { Experiment } from './experiments/experiment.ts';
import { errorsIn } from './probes/shell-errors.ts';

/** What the server says of an object that no real cluster would hold. */
const REFUSAL = /is invalid|doesn't have a resource type|no matches for kind/;

/** The same subject on a state that is drafted for it. */
export async function onDraft(
  subject: Subject,
  keys: Pick<Surroundings, 'controllers' | 'helmVersion'>,
): Promise<Subject> {
  const { spec, read: given, stamp } = subject;
  if (!spec.confined) warn(`no state is given, so one is drafted; ${NO_SANDBOX}`);
  const drafted = await withBackend('fake', (backend) => draft({ ...keys, spec, given, stamp, backend }));
  const read = drafted.state;
  return { ...subject, drafted, read, state: read.objects, control: controlOf(keys, read, 'all') };
}

export function draftNotes({ drafted, origin, script }: Subject): string[] {
  if (!drafted) return [];
  const { objects, notes } = drafted;
  const size = counted(objects.length, 'object');
  if (origin) return [`a state of ${size} was drafted`, ...notes].map((note) => `${script}: ${note}`);
  return [`no state was given, so one of ${size} was drafted: \`seatrial draft\` prints it`, ...notes];
}

/** A draft on which the server refuses a call, or the script lacks a program, proves nothing either way. */
export function refusalOnDraft(clean: CleanRun): string | undefined {
  if (!clean.subject.drafted) return undefined;
  const refused = clean.attempt.calls.find(({ stderr }) => REFUSAL.test(stderr));
  if (refused) return `with nothing done to the draft, the server refuses ${commandLine(refused)}`;
  const lack = errorsIn(clean).find((line) => /not found$|No such file or directory$/.test(line));
  return lack && `it lacks a program or a file, so give it \`stubs\` or \`mounts\`: ${lack}`;
}

/** Why an experiment's finding may show only that the draft is unlike a real cluster, if it may. */
export function doubtAbout(probe: string, { needs = [], doubt }: Experiment, clean: CleanRun): string | undefined {
  if (doubt && clean.subject.drafted) return doubt;
  const crds = probe === 'shapes' ? (clean.subject.drafted?.objects.filter(isCrd) ?? []) : [];
  const loose = needs.find((object) => crds.some((crd) => isOfType(object, namesOf(crd))));
  return loose ? `the drafted ${loose.kind} has no schema, and the real one may forbid this` : refusalOnDraft(clean);
}
