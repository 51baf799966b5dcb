import type { Controller } from '../controller.ts';
import { claimProtection } from './claim-protection.ts';
import { garbageCollector } from './garbage-collector.ts';
import { kubelet } from './kubelet.ts';
import { namespaceCleanUp } from './namespace.ts';
import { volumeProtection } from './volume-protection.ts';

export const DELETION: Controller[] = [garbageCollector, namespaceCleanUp, claimProtection, volumeProtection, kubelet];
