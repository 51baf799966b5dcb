import type { KubeObject } from '../../values/json.ts';
import { conditionOf } from '../../values/object-status.ts';

export const API_SERVICES = 'apiservices.apiregistration.k8s.io';

export function isApiService({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'APIService' && apiVersion === 'apiregistration.k8s.io/v1';
}

/** While an API cannot be reached, no namespace can be shown to be empty. One that has no status is taken to work. */
export function isUnavailableApi(object: KubeObject): boolean {
  return isApiService(object) && conditionOf(object, 'Available')?.status === 'False';
}
