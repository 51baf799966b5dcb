import { openTrial, type Trial } from '../attempt/trial.ts';
import { fakeBackend } from '../backends/fake/backend.ts';
import { shareRoot } from '../system/cleanup.ts';
import { type Answers, packAttempt, packError, type Reply, type Request, unpackTrial } from './messages.ts';
import { scriptTrialOf } from './script-trial.ts';

const trials = new Map<number, Trial>();

/** What a worker does: it holds the clusters of some trials, and runs scripts on them when asked. */
export function serve(folder: string, workerNumber: number): void {
  shareRoot(folder, workerNumber);
  const reply = (message: Reply) => process.send?.(message);
  process.on('disconnect', () => process.exit());
  process.on('message', (request: Request) => {
    const { trial } = request;
    answerTo(request)
      .then((answer) => reply({ trial, answer }))
      .catch((error: unknown) => reply({ trial, error: packError(error) }));
  });
}

async function answerTo(request: Request): Promise<Answers[keyof Answers]> {
  if (request.kind === 'attempt' && request.start)
    trials.set(request.trial, await openTrial(fakeBackend, unpackTrial(request.start)));
  const trial = trials.get(request.trial);
  if (request.kind === 'close') {
    trials.delete(request.trial);
    await trial?.close();
    return undefined;
  }
  if (trial === undefined) throw new Error('the trial did not open');
  const scripts = scriptTrialOf(trial);
  if (request.kind === 'idle-steering') return scripts.idleSteering(request.states);
  return packAttempt(await scripts.attempt(request.spec, request.keepFolder), trial.cluster.types.all(), trial.volume);
}
