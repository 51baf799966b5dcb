import type { Json } from '../../fakes/values/json.ts';
import { textAt, textsAt } from '../../fakes/values/paths.ts';
import type { Pin } from './pin.ts';

// helm has no command that lists tags, passes over those that begin with `v`, and cannot pull one such as `latest`. So the
// registry itself is asked, with no credentials. Each function rejects if it does not answer so.

const LIMIT_MS = 20_000;
const MOST_PAGES = 200;

export async function listTags(pin: Pin): Promise<string[]> {
  const tags: string[] = [];
  for (let url = urlOf(pin, 'tags/list?n=1000'), page = 0; page < MOST_PAGES; page++) {
    const response = await ask(url);
    tags.push(...textsAt((await response.json()) as Json, 'tags'));
    const [, next] = /<(.*?)>.*rel="?next/.exec(response.headers.get('link') ?? '') ?? [];
    if (next === undefined) return tags;
    url = new URL(new URL(next, url).search, url);
  }
  throw new Error('its list of tags has no end');
}

export async function digestOfTag(pin: Pin): Promise<string> {
  const response = await ask(urlOf(pin, `manifests/${encodeURIComponent(pin.version)}`), 'HEAD');
  return response.headers.get('docker-content-digest') ?? '';
}

function urlOf({ repository, name, isPlainHttp }: Pin, rest: string): URL {
  const { host, pathname } = new URL(`${repository}/${name}`);
  return new URL(
    `${isPlainHttp ? 'http' : 'https'}://${host.replace(/^docker\.io$/, 'registry-1.$&')}/v2${pathname}/${rest}`,
  );
}

/** Most public registries want a token, which they give to anyone. */
async function ask(url: URL, method = 'GET', token = ''): Promise<Response> {
  const headers = {
    accept: 'application/vnd.oci.image.manifest.v1+json, */*',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const signal = AbortSignal.timeout(LIMIT_MS);
  const response = await globalThis.fetch(url, { method, headers, signal });
  if (response.ok) return response;
  const challenge = [...(response.headers.get('www-authenticate') ?? '').matchAll(/(\w+)="(.*?)"/g)];
  const { realm, ...query } = Object.fromEntries(challenge.map(([, key = '', value = '']) => [key, value]));
  if (token || !realm) throw new Error(`it answers ${response.status}`);
  const granted = (await (
    await globalThis.fetch(`${realm}?${new URLSearchParams(query).toString()}`, { signal })
  ).json()) as Json;
  return ask(url, method, textAt(granted, 'token') || textAt(granted, 'access_token') || 'none');
}
