import { conditionOf, hasCondition } from '../../values/object-status.ts';
import { valueAt } from '../../values/paths.ts';
import type { Json } from '../../values/json.ts';
import { since } from './age.ts';
import { AGE, type Cell, count, field, keys, list, NAME, NONE, pairs, size, type Table, text } from './cells.ts';

const UNKNOWN = '<unknown>';

const EVENT_TABLE: Table = {
  'LAST SEEN': (event, now) =>
    since(text(event, 'series.lastObservedTime') || text(event, 'lastTimestamp') || firstSeen(event), now),
  TYPE: field('type'),
  REASON: field('reason'),
  OBJECT: (event) =>
    [text(event, 'involvedObject.kind').toLowerCase(), text(event, 'involvedObject.name')].filter(Boolean).join('/'),
  'SUBOBJECT+': field('involvedObject.fieldPath'),
  'SOURCE+': (event) => {
    const host = text(event, 'source.host') || text(event, 'reportingInstance');
    return (text(event, 'source.component') || text(event, 'reportingComponent')) + (host && `, ${host}`);
  },
  MESSAGE: (event) => text(event, 'message').trim(),
  'FIRST SEEN+': (event, now) => since(firstSeen(event), now),
  'COUNT+': (event) => (valueAt(event, 'series') ? count(event, 'series.count') : count(event, 'count') || 1),
  'NAME+': NAME,
};

const NODE_TABLE: Table = {
  NAME,
  STATUS: (node) => {
    const readiness = hasCondition(node, 'Ready') ? 'Ready' : conditionOf(node, 'Ready') ? 'NotReady' : 'Unknown';
    return valueAt(node, 'spec.unschedulable') ? `${readiness},SchedulingDisabled` : readiness;
  },
  ROLES: (node) => {
    const roles = pairs(node, 'metadata.labels').map(([key, value]) =>
      key === 'kubernetes.io/role' ? value : /^node-role\.kubernetes\.io\/(.+)/.exec(key)?.[1],
    );
    return [...new Set(roles)].filter(Boolean).sort().join(',') || NONE;
  },
  AGE,
  VERSION: field('status.nodeInfo.kubeletVersion'),
  'INTERNAL-IP+': address('InternalIP'),
  'EXTERNAL-IP+': address('ExternalIP'),
  'OS-IMAGE+': field('status.nodeInfo.osImage', UNKNOWN),
  'KERNEL-VERSION+': field('status.nodeInfo.kernelVersion', UNKNOWN),
  'CONTAINER-RUNTIME+': field('status.nodeInfo.containerRuntimeVersion', UNKNOWN),
};

export const CORE_TABLES: Record<string, Table> = {
  configmaps: { NAME, DATA: (map) => keys(map, 'data').length + keys(map, 'binaryData').length, AGE },
  events: EVENT_TABLE,
  limitranges: { NAME, 'CREATED AT': field('metadata.creationTimestamp') },
  namespaces: { NAME, STATUS: field('status.phase'), AGE },
  nodes: NODE_TABLE,
  resourcequotas: { NAME, REQUEST: quota(false), LIMIT: quota(true), AGE },
  secrets: { NAME, TYPE: field('type'), DATA: (secret) => keys(secret, 'data').length, AGE },
  serviceaccounts: { NAME, SECRETS: size('secrets'), AGE },
};

function firstSeen(event: Json): string {
  return text(event, 'firstTimestamp') || text(event, 'eventTime');
}

function address(type: string): Cell {
  return (node) =>
    text(
      list(node, 'status.addresses').find((item) => text(item, 'type') === type),
      'address',
    ) || NONE;
}

function quota(ofLimits: boolean): Cell {
  return (object) => {
    const used = new Map(pairs(object, 'status.used'));
    return pairs(object, 'status.hard')
      .filter(([resource]) => resource.startsWith('limits.') === ofLimits)
      .map(([resource, hard]) => `${resource}: ${used.get(resource) ?? 0}/${hard}`)
      .join(', ');
  };
}
