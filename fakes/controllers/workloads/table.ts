import type { Controller } from '../controller.ts';
import { daemonSet } from './daemon-set.ts';
import { deployment } from './deployment.ts';
import { disruptionBudgets } from './disruption-budget.ts';
import { job } from './job.ts';
import { podLifecycle } from './pod-lifecycle.ts';
import { replicaSet } from './replica-set.ts';
import { statefulSet } from './stateful-set.ts';
import { runWorkloads } from './workload-loop.ts';

export const WORKLOADS: Controller[] = [
  runWorkloads({
    DaemonSet: daemonSet,
    Deployment: deployment,
    Job: job,
    ReplicaSet: replicaSet,
    StatefulSet: statefulSet,
  }),
  podLifecycle,
  disruptionBudgets,
];
