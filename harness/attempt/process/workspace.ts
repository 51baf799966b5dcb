import fs from 'node:fs';
import path from 'node:path';
import tmp from 'tmp-promise';
import { Channel, type Listener } from '../../../fakes/shim/channel.ts';
import { SERVER } from '../../../fakes/tool.ts';
import { removeFolder, removeFolderSoon, temporaryFolder, temporaryPath } from '../../system/cleanup.ts';
import { kubeconfigText } from '../../system/kubeconfig.ts';
import type { AttemptSpec } from '../spec.ts';

/** The kubeconfig's credential plugin. Only a real client runs it, so a call of it shows that one was started. */
export const CREDENTIAL_PLUGIN = 'seatrial-credentials';
/** What bash calls, under `tools`, in place of a command that it cannot find. */
export const NOT_FOUND_HOOK = 'seatrial-not-found';
const idleChannels: Channel[] = [];

/** The folders of one attempt: a fresh HOME, TMPDIR and working folder, and one for the front of PATH. */
export class Workspace {
  readonly folder: string;
  readonly channel: Channel;
  readonly #isKept: boolean;

  constructor({ namespace = 'default' }: AttemptSpec, listener: Listener, isKept = false) {
    this.#isKept = isKept;
    this.folder = isKept ? tmp.dirSync({ prefix: 'seatrial-kept', keep: true }).name : temporaryFolder();
    for (const name of ['bin', 'home', 'tmp', 'work']) fs.mkdirSync(this.path(name));
    const command = this.path(`bin/${CREDENTIAL_PLUGIN}`);
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command, interactiveMode: 'Never' };
    fs.writeFileSync(this.path('kubeconfig'), kubeconfigText({ server: SERVER }, { exec }, namespace), { mode: 0o600 });
    this.channel = idleChannels.pop() ?? new Channel(temporaryPath());
    this.channel.moveTo(this.path('channel'), listener);
  }

  path(name: string): string {
    return path.join(this.folder, name);
  }

  /** Removes the folders. The channel is kept for reuse only if no process can still reach it. */
  remove(allProcessesEnded: boolean): void {
    // Once the channel has moved, no further call can begin to wait on it.
    const idlePath = temporaryPath();
    this.channel.moveTo(idlePath);
    if (allProcessesEnded && this.channel.isIdle) {
      idleChannels.push(this.channel);
    } else {
      this.channel.close();
      removeFolder(idlePath);
    }
    if (!this.#isKept) removeFolderSoon(this.folder);
  }
}
