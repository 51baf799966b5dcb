import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { CONTEXT } from '../../../fakes/tool.ts';
import type { ClusterCall } from '../../attempt/backend.ts';
import { trackProcessGroup } from '../../system/cleanup.ts';
import type { Exchange } from './access.ts';
import { translate } from './arguments.ts';
import { LOOPBACK } from './client.ts';
import { startRelay } from './relay.ts';
import { listen, type Server } from './server.ts';

/** Runs the real kubectl or helm for one call, with a kubeconfig, a home and a discovery cache that no other call sees. */
export async function runCall(
  server: Server,
  program: string,
  request: ClusterCall,
  watch: (exchange: Exchange) => Promise<void>,
): Promise<number> {
  const { caller, setting } = request;
  const home = fs.mkdtempSync(path.join(server.folder, 'call-'));
  const kubeconfig = path.join(home, 'kubeconfig');
  const undo = [() => fs.rmSync(home, { recursive: true, force: true })];
  try {
    const { args, descriptors } = translate(request, kubeconfig);
    const stdio: (number | 'ignore' | 'pipe')[] = ['ignore', 'pipe', 'pipe'];
    for (const [number, name] of descriptors) {
      const content = await caller.read(name);
      if (content.kind !== 'file' || number === 1 || number === 2) continue;
      const copy = path.join(home, String(number));
      fs.writeFileSync(copy, content.bytes);
      const opened = fs.openSync(copy, 'r');
      undo.push(() => fs.closeSync(opened));
      while (stdio.length < number) stdio.push('ignore');
      stdio[number] = opened;
    }

    const relay = await startRelay(server, watch);
    undo.push(() => relay.close());
    const config = kubeconfigFor(server, relay.url, setting.namespace);
    fs.writeFileSync(kubeconfig, config, { mode: 0o600 });

    // Go sends all that is not for loopback through the proxy, so a URL or a chart repository ends here.
    const stray = new AbortController();
    const deadEnd = net.createServer((socket) => {
      stray.abort();
      socket.destroy();
    });
    const proxy = `http://${LOOPBACK}:${await listen(deadEnd)}`;
    undo.push(() => deadEnd.close());

    const { PATH, TZ } = process.env;
    const own = { HOME: home, TMPDIR: home, KUBECONFIG: kubeconfig, HTTP_PROXY: proxy, HTTPS_PROXY: proxy };
    const env = { ...caller.env, PATH, TZ, ...own };
    const child = spawn(program, args, { cwd: caller.hostPath(caller.cwd), env, stdio, detached: true });
    if (child.pid !== undefined) undo.push(trackProcessGroup(child.pid));
    const kill = () => void child.kill('SIGKILL');
    for (const signal of [request.signal, stray.signal]) {
      if (signal.aborted) kill();
      signal.addEventListener('abort', kill);
      undo.push(() => signal.removeEventListener('abort', kill));
    }
    child.stdout?.on('data', (data: Buffer) => request.stdout(data));
    child.stderr?.on('data', (data: Buffer) => request.stderr(data));
    const [code] = (await once(child, 'close')) as [number | null];

    if (stray.signal.aborted) throw new NotModelled('a request to a host other than the API server');
    if (fs.readFileSync(kubeconfig, 'utf8') !== config) throw new NotModelled('a change to the kubeconfig');
    return code ?? 137;
  } finally {
    for (const step of undo) step();
  }
}

function kubeconfigFor({ client, tls }: Server, server: string, namespace: string): string {
  const name = CONTEXT;
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(tls.cert) } }],
    users: [{ name, user: { token: client.token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  });
}
