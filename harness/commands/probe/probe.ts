import { inParallel } from '../../system/jobs.ts';
import { digest } from '../../../fakes/values/digest.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import { firstLines } from '../../../fakes/values/text.ts';
import { progress } from '../../system/progress.ts';
import { inShard, type Shard } from '../../shard/shard.ts';
import {
  clausesOf,
  type Doubt,
  type Finding,
  messageOf,
  type ProbeDocument,
  withStaleAcceptances,
} from './report/document.ts';
import { evidenceOf } from './report/symptoms.ts';
import { planOf, type Task, withinBudget } from './plan.ts';
import type { ProbeName } from './probes/table.ts';
import { writeRepro } from './write-case.ts';
import { confirmed, findingKey, type Found, isFound, perform, type Result } from './results.ts';
import type { Subject } from './clean-run/subject.ts';

export interface ProbeOptions {
  only: ProbeName[];
  jobs: number;
  /** The most experiments to try, in all shards together. */
  budget: number;
  shard?: Shard;
  /** The folder for reproducing cases. */
  out?: string;
}

export async function probe(subjects: Subject[], options: ProbeOptions): Promise<ProbeDocument> {
  const { only, jobs, budget, shard, out } = options;
  const bar = progress(subjects.length, 'probing');
  try {
    const plan = await planOf(subjects, only, jobs, () => bar.tick());
    const affordable = withinBudget(plan.tasks, budget);
    const own = plan.tasks.filter(({ key }) => inShard(shard, key));
    const [tasks, untried] = [own.filter((task) => affordable.has(task)), own.filter((task) => !affordable.has(task))];
    bar.grow(tasks.length);

    // The long ones go first, so that they overlap with the rest.
    const queue = tasks.toSorted((a, b) => Number(b.probe === 'scale') - Number(a.probe === 'scale'));
    const performed = await inParallel(queue, jobs, (task) => perform(task).finally(() => bar.tick()));
    const order = new Map(plan.tasks.map((task, i) => [task, i]));
    const orderOf = ({ task }: Result) => order.get(task) ?? 0;
    const results = await confirmed(performed.sort((a, b) => orderOf(a) - orderOf(b)));

    const causes = groupBy(
      results.filter(isFound).filter(({ task }) => task.acceptedBy.length === 0),
      findingKey,
    );
    bar.grow(causes.length);
    const findings = await inParallel(causes, jobs, (group) =>
      findingOf(group, orderOf, out).finally(() => bar.tick()),
    );
    const unfinished = [...untried, ...results.flatMap(({ task, doubt }) => (doubt ? [task] : []))];
    const uses = (id: string, among: Task[]) =>
      among.filter(({ acceptedBy }) => acceptedBy.some((each) => each.id === id)).length;
    const accepted = subjects.flatMap(({ script, accept }) => accept.map((each) => ({ ...each, script })));

    const document: ProbeDocument = {
      version: 1,
      command: 'probe',
      shard,
      findings,
      inconclusive: [...plan.inconclusive, ...doubtsOf(results), ...leftUntried(untried, budget)],
      acceptances: distinct(accepted, ({ id }) => id)
        .filter((each) => only.includes(each.probe))
        .map(({ call, path, ...each }) => ({
          ...each,
          matched: uses(
            each.id,
            results.filter(isFound).map(({ task }) => task),
          ),
          untried: uses(each.id, unfinished) + plan.inconclusive.filter(({ script }) => script === each.script).length,
        })),
      tried: Object.fromEntries(only.map((name) => [name, tasks.filter((task) => task.probe === name).length])),
      notes: plan.notes,
    };
    return shard && shard.count > 1 ? document : withStaleAcceptances(document);
  } finally {
    bar.done();
  }
}

async function findingOf(
  group: [Found, ...Found[]],
  orderOf: (result: Result) => number,
  out?: string,
): Promise<Finding> {
  const [first] = group;
  const { task, verdict } = first;
  const triggers = group.map((each) => ({
    what: each.task.experiment.what,
    how: each.task.experiment.how,
    order: orderOf(each),
  }));
  const about = { outcome: verdict.outcome, triggers, evidence: evidenceOf(verdict) };
  const id = `${task.probe}-${digest(findingKey(first), 8)}`;
  const repro = out === undefined ? null : await writeRepro(out, id, first);
  return {
    probe: task.probe,
    severity: verdict.severity,
    message: messageOf(about),
    repro,
    id,
    script: task.script,
    ...about,
  };
}

function doubtsOf(results: Result[]): Doubt[] {
  const doubtful = results.filter(({ task, doubt }) => doubt && task.acceptedBy.length === 0);
  return groupBy(doubtful, ({ task, doubt }) => `${task.script} ${task.probe} ${doubt}`).map((group) => {
    const [{ task, doubt }] = group;
    const when = clausesOf(group.map((each) => each.task.experiment)).join('; or ');
    return { probe: task.probe, script: task.script, message: `when ${when}: ${doubt}` };
  });
}

function leftUntried(tasks: Task[], budget: number): Doubt[] {
  return groupBy(tasks, ({ script, probe }) => `${probe} ${script}`).map((group) => {
    const [{ probe, script }] = group;
    const when = firstLines(clausesOf(group.map(({ experiment }) => experiment)), 10).join('; ');
    return { probe, script, message: `--budget ${budget} left ${group.length} untried: when ${when}` };
  });
}
