import { apiVersionOf, type ResourceType } from '../../cluster/api.ts';
import { quote } from '../../go/quote.ts';
import { refuse } from '../failure.ts';

/** `rollout` and `set` decode into the Go types that are compiled into kubectl, which custom resources are not. */
export function checkTyped(type: ResourceType): void {
  const subject = `no kind ${quote(type.kind)} is registered for version ${quote(apiVersionOf(type))}`;
  refuse([type.custom, `${subject} in scheme "pkg/scheme/scheme.go:28"`]);
}
