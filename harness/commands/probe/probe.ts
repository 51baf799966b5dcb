import { digest } from '../../../fakes/values/digest.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import { firstLines } from '../../../fakes/values/text.ts';
import { watchSecrets } from '../../attempt/secret-watch.ts';
import { type Division, suiteOf } from '../../shard/division.ts';
import { inShard } from '../../shard/shard.ts';
import { inParallel } from '../../system/jobs.ts';
import { progress, type Progress } from '../../system/progress.ts';
import type { Subject } from './clean-run/subject.ts';
import { doubtAbout } from './drafted.ts';
import { planOf, type Task, withinBudget } from './plan.ts';
import { CLEAN } from './probes/shell-errors.ts';
import type { ProbeName } from './probes/table.ts';
import { clausesOf, type Finding, messageOf, type ProbeDocument, withStaleAcceptances } from './report/document.ts';
import { symptomsOf } from './report/symptoms.ts';
import { confirmFindings, type FailedResult, findingKey, hasVerdict, runTask, type TaskResult } from './results.ts';
import { writeCase } from './write-case.ts';

export interface ProbeOptions {
  only: ProbeName[];
  jobs: number;
  /** The most experiments to try, in all shards together. */
  budget: number;
  shard?: Division;
  /** The folder for reproducing cases. */
  out?: string;
}

export async function probe(subjects: Subject[], options: ProbeOptions): Promise<ProbeDocument> {
  const bar = progress(subjects.length, 'probing');
  // All subjects share one mask.
  const mask = subjects[0]?.mask;
  const work = () => tryAll(subjects, options, bar).finally(() => bar.done());
  const document = mask ? mask.document(await watchSecrets(mask, work)) : await work();
  return options.shard && options.shard.count > 1 ? document : withStaleAcceptances(document);
}

async function tryAll(subjects: Subject[], options: ProbeOptions, bar: Progress): Promise<ProbeDocument> {
  const { only, jobs, budget, shard, out } = options;
  const plan = await planOf(subjects, only, jobs, () => bar.tick());
  const affordable = withinBudget(plan.tasks, budget);
  const own = plan.tasks.filter(({ key }) => inShard(shard, key));
  const [tasks, untried] = [own.filter((task) => affordable.has(task)), own.filter((task) => !affordable.has(task))];
  bar.grow(tasks.length);

  // `scale` experiments take longest, so they start first and run beside the others.
  const queue = tasks.toSorted((a, b) => Number(b.probe === 'scale') - Number(a.probe === 'scale'));
  const performed = await inParallel(queue, jobs, (task) => runTask(task).finally(() => bar.tick()));
  const results = await confirmFindings(performed.sort((a, b) => a.task.order - b.task.order));

  const failed = results.filter(hasVerdict);
  const unaccepted = failed.filter(({ task }) => task.acceptedBy.length === 0);
  const causes = groupBy(unaccepted, findingKey);
  bar.grow(causes.length);
  const findings = await inParallel(causes, jobs, (group) => findingOf(group, out).finally(() => bar.tick()));
  const unfinished = [...untried.map((task) => ({ task })), ...results.filter(({ inconclusive }) => inconclusive)];
  const uses = (id: string, among: TaskResult[]) =>
    among.filter(({ task }) => task.acceptedBy.some((each) => each.id === id)).length;
  const accepted = subjects.flatMap(({ script, accept }) => accept.map((each) => ({ ...each, script })));

  // A script that does something else on another machine has other experiments.
  const division = shard && { ...shard, suite: suiteOf([shard.suite, plan.tasks.map(({ key }) => key)]) };
  return {
    version: 1,
    command: 'probe',
    shard: division,
    findings,
    inconclusive: [...plan.inconclusive, ...inconclusiveEntries(results), ...leftUntried(untried, budget)],
    acceptances: distinct(accepted, ({ id }) => id)
      .filter((each) => [CLEAN, ...only].includes(each.probe))
      .map(({ call, path, ...each }) => ({
        ...each,
        matched: uses(each.id, failed),
        untried: uses(each.id, unfinished) + plan.inconclusive.filter(({ script }) => script === each.script).length,
      })),
    tried: Object.fromEntries(only.map((name) => [name, tasks.filter((task) => task.probe === name).length])),
    notes: plan.notes,
    reach: plan.reach,
  };
}

async function findingOf(group: [FailedResult, ...FailedResult[]], out?: string): Promise<Finding> {
  const [first] = group;
  const [{ probe, script }, { outcome }] = [first.task, first.verdict];
  const doubts = group.map(({ task }) => doubtAbout(probe, task.experiment, task.sample.clean));
  const doubt = doubts.every(Boolean) ? doubts[0] : undefined;
  const severity = doubt ? 'warning' : first.verdict.severity;
  const triggers = group.map(({ task }) => task).map(({ experiment: { what, how }, order }) => ({ what, how, order }));
  const about = { outcome, triggers, evidence: symptomsOf(first.verdict) };
  const id = `${probe}-${digest(findingKey(first), 8)}`;
  const repro = out === undefined ? null : ((await writeCase(out, id, first, severity)) ?? null);
  const finding = { probe, severity, message: messageOf(about), repro, id, script, ...about };
  const { drafted } = first.task.sample.clean.subject;
  return drafted ? { ...finding, draft: { state: drafted.objects, doubt } } : finding;
}

function inconclusiveEntries(results: TaskResult[]): ProbeDocument['inconclusive'] {
  const unaccepted = results.filter(({ task, inconclusive }) => inconclusive && task.acceptedBy.length === 0);
  const groups = groupBy(unaccepted, ({ task, inconclusive }) => `${task.script} ${task.probe} ${inconclusive}`);
  return groups.map((group) => {
    const [{ task, inconclusive }] = group;
    const when = clausesOf(group.map((each) => each.task.experiment)).join('; or ');
    return { probe: task.probe, script: task.script, message: `when ${when}: ${inconclusive}` };
  });
}

function leftUntried(tasks: Task[], budget: number): ProbeDocument['inconclusive'] {
  return groupBy(tasks, ({ script, probe }) => `${probe} ${script}`).map((group) => {
    const [{ probe, script }] = group;
    const when = firstLines(clausesOf(group.map(({ experiment }) => experiment)), 10).join('; ');
    return { probe, script, message: `--budget ${budget} left ${group.length} untried: when ${when}` };
  });
}
