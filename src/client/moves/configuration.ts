import { realpathSync } from 'node:fs';
import { carriesConversation } from '../../agents/conversation.ts';
import { homeOf } from '../../agents/reading/disk.ts';
import { isAgent, recognise } from '../../agents/recognise.ts';
import { uncarriedConfiguration, unreadableConfiguration } from '../../checks/configuration.ts';
import { agentsRunBy } from '../../checks/simple-commands.ts';
import { messageOf, NightcapError } from '../../core/errors.ts';
import type { CheckResult } from '../../core/model/checks.ts';
import type { Configuration } from '../../core/model/configuration.ts';
import type { ProjectChoices } from '../../core/model/project.ts';
import type { Environment, Plan } from '../../core/model/spec.ts';
import { isCacheByName, isCacheFile } from '../../platform/caches.ts';
import type { Boxes } from '../boxes/boxes.ts';
import type { Host } from '../hosts/host.ts';
import type { Traveller } from './proof.ts';

const MOST_IGNORED_NAMED = 10;
/** Litter, and what travels with the configuration or is named with it. */
const NEEDS_NO_MENTION = /(^|\/)(\.DS_Store|__pycache__|\.claude|CLAUDE\.local\.md)(\/|$)/;

type Leaver = Pick<Traveller, 'plan' | 'named'> & { here: Pick<Traveller['here'], 'host' | 'within'> };
type Side = { env: Environment; stateFolder: string };

/** What an agent takes along beside its conversation, and what it is told that it has left. */
export interface Belongings {
  configuration?: Configuration;
  stayedBehind: string[];
}

const isInstalled = (path: string): boolean => path.split('/').some((name) => isCacheByName(name) || isCacheFile(name));

/**
 * For the agent's note. Empty when there is nothing to name. Dependencies are not named one by one: a monorepo has
 * dozens, and `node_modules` on the agent's command line would draw `pkill -f node`.
 */
export function phraseOnIgnored(paths: readonly string[], { hasSetup = false } = {}): string[] {
  const left = paths.filter((path) => !NEEDS_NO_MENTION.test(path));
  const files = left.filter((path) => !isInstalled(path));
  const names = files.length > MOST_IGNORED_NAMED ? [...files.slice(0, MOST_IGNORED_NAMED), 'and more'] : files;
  return [
    ...(files.length > 0 ? [`files that git ignores (${names.join(', ')})`] : []),
    ...(left.some(isInstalled) && !hasSetup ? ['installed dependencies and caches'] : []),
  ];
}

/** A trial on the box needs to read no file but the rules. */
const forTrial = (configuration: Configuration): Configuration => ({
  ...configuration,
  files: configuration.files.filter(({ name }) => name.endsWith('.rules')),
});

/** Reads an agent's configuration on this machine, for a move to a box. */
export class AgentLuggage {
  /** Ignored files of the project that belong to the configuration, and have to be copied with it. */
  projectFiles: string[] = [];
  private project: { root: string; ignored: string[] } | null = null;

  constructor(
    private readonly leaver: Leaver,
    private readonly side: Side,
  ) {}

  /** Throws when a restriction would not hold on the box. A move that nobody has previewed meets this too. */
  async prove(box: Host): Promise<void> {
    const configuration = await this.read();
    if (!configuration) return;
    const request = { plan: this.leaver.plan, env: this.leaver.named, configuration: forTrial(configuration) };
    const { status, message } = await box.keeper.call('checkConfiguration', request);
    if (status !== 'pass') throw new NightcapError(message, 'refused');
  }

  /** As it is now: the user may have added a rule while the move waited. */
  async pack({ include, setup }: Pick<ProjectChoices, 'include' | 'setup'>): Promise<Belongings> {
    const configuration = await this.read();
    const sent = [...include, ...this.projectFiles];
    const isSent = (path: string): boolean => sent.some((each) => `${path}/`.startsWith(`${each}/`));
    const left = this.project?.ignored.filter((path) => !isSent(path)) ?? [];
    const stayedBehind = phraseOnIgnored(left, { hasSetup: Boolean(setup) });
    return { configuration: configuration && { ...configuration, leftOfProject: stayedBehind }, stayedBehind };
  }

  /** Undefined for a command whose configuration is not carried. */
  async read(): Promise<Configuration | undefined> {
    const { plan, named, here } = this.leaver;
    if (!carriesConversation(plan.command)) return undefined;
    const [{ locateProject, stayedBehind }, { packConfiguration }] = await Promise.all([
      import('../../sync/index.ts'),
      import('../../agents/configuration/index.ts'),
    ]);
    this.project ??= {
      root: (await locateProject(this.side, plan.cwd)).root,
      ignored: await stayedBehind(plan.cwd, [], this.side),
    };
    const { conversationId, ...started } =
      'id' in here.within
        ? await here.host.keeper.call('agentInvocation', here.within)
        : { ...plan, ...here.within, conversationId: plan.agent.resume?.conversationId ?? null };
    const run = { ...started, cwd: realpathSync.native(plan.cwd) };
    const packed = await packConfiguration(run, { ...this.project, named: Object.keys(named), conversationId });
    this.projectFiles = packed?.projectFiles ?? [];
    return packed?.configuration;
  }
}

/** The checks of a box for one run, with the row on its agent's configuration. */
export async function checksForBox(boxes: Boxes, box: string, leaver: Leaver, side: Side): Promise<CheckResult[]> {
  const { plan, named } = leaver;
  const rows: CheckResult[] = [];
  const configuration = await new AgentLuggage(leaver, side).read().catch((error) => {
    rows.push(unreadableConfiguration(messageOf(error)));
    return undefined;
  });
  rows.push(...(await rowsOnUncarried(plan, side.env)));
  return [...(await boxes.checkFor(box, plan, named, configuration && forTrial(configuration))), ...rows];
}

/** The row for the agents that a command runs, if their configuration is not carried. */
export async function rowsOnUncarried(plan: Pick<Plan, 'command' | 'cwd'>, env: Environment): Promise<CheckResult[]> {
  if (carriesConversation(plan.command)) return [];
  const agents = isAgent(plan.command) ? [recognise(plan.command).adapter] : await agentsRunBy(plan, homeOf(env));
  return agents.length > 0 ? [uncarriedConfiguration(agents, homeOf(env))] : [];
}
