import { type Address, find } from '../../cluster/api.ts';
import { parseDuration } from '../../go/duration.ts';
import { quote } from '../../go/quote.ts';
import type { World } from '../../tool.ts';
import { ApiError, caught, NotModelled } from '../../values/errors.ts';
import type { KubeObject } from '../../values/json.ts';
import { logLine } from '../output.ts';
import { type Place, selectorsOf } from '../targets/query.ts';
import type { Call } from '../verb.ts';

/** client-go waits about this long before it lists again, and twice as long each time, up to the limit. */
const FIRST_PAUSE_MS = 1200;
const LONGEST_PAUSE_MS = 45_000;
const HOUR_MS = 3_600_000;
/** The API server ends a watch after 30 to 60 minutes, and kubectl then exits 0. */
const WATCH_MS = HOUR_MS / 2;

/**
 * Lists and watches one object until `isMet` holds (true) or the time is up (false). When either request is refused,
 * kubectl logs that and starts again. So without `watch` it still sees a change, late; without `list` it never does.
 */
export async function watchUntil(
  world: World,
  address: Address,
  isMet: (object: KubeObject | undefined) => boolean,
  timeoutMs: number,
): Promise<boolean> {
  const { gate, clock } = world;
  const look = () => isMet(find(gate?.watched ?? world.api, address));
  const startedAt = clock.now();
  const left = () => Math.max(startedAt + timeoutMs - clock.now(), 0);
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const unlisted = refusalOf(world, 'list', address);
    const refusal = unlisted ?? refusalOf(world, 'watch', address);
    if (!unlisted && look()) return true;
    if (!refusal) return clock.waitUntil(look, left());
    const cause = `${unlisted ? `failed to list ${UNSTRUCTURED}: ` : ''}${refusal.message}`;
    const fields = `err=${quote(cause)} reflector=${quote(REFLECTOR)} type=${quote(UNSTRUCTURED)}`;
    world.stderr(logLine(clock, 'E', 'reflector.go:205', `"Failed to watch" ${fields}`));
    if (timeoutMs === Infinity && clock.now() - startedAt > HOUR_MS)
      throw new NotModelled(`a wait with no timeout that tries for ever, since ${refusal.message}`);
    await gate?.pause(Math.min(pause, left()));
    if (left() === 0) return false;
  }
}

/** Each object that is added, changed or deleted, until the request times out or the server ends the watch. */
export async function* watchChanges(call: Call, { api, gate, clock }: World, place: Place, first: KubeObject[]) {
  const { type, namespace, name } = place;
  gate?.send({ verb: 'watch', type, namespace, name });
  const [labelSelector, fields] = selectorsOf(call).map((selector) => selector || undefined);
  const options = { namespace, labelSelector, fieldSelector: name ? `metadata.name=${name}` : fields };
  const timeoutMs = Number(parseDuration(call.flags.string('request-timeout').replace(/^\d+$/, '$&s')));
  const startedAt = clock.now();
  const deadline = startedAt + Math.min(timeoutMs || Infinity, WATCH_MS);
  const byUid = (objects: KubeObject[]) => new Map(objects.map((object) => [object.metadata.uid, object]));
  for (let known = byUid(first); clock.now() < deadline;) {
    // Most changes come early, so the looks grow further apart.
    await clock.advance(Math.min(Math.max(250, Math.floor((clock.now() - startedAt) / 10)), deadline - clock.now()));
    const now = byUid((gate?.watched ?? api).list(type, options));
    for (const [uid, object] of known) if (!now.has(uid)) yield object;
    for (const [uid, object] of now)
      if (known.get(uid)?.metadata.resourceVersion !== object.metadata.resourceVersion) yield object;
    known = now;
  }
}

const UNSTRUCTURED = '*unstructured.Unstructured';
const REFLECTOR = 'k8s.io/client-go/tools/watch/informerwatcher.go:162';

function refusalOf({ gate }: World, verb: string, { type, namespace, name }: Address): ApiError | undefined {
  const request = { verb, type, namespace: type.namespaced ? namespace : undefined, name };
  return caught(ApiError, () => void gate?.send(request));
}
