import { join } from 'node:path';
import type { KeeperContract } from '../../contracts/keeper/index.ts';
import { NightcapError } from '../../core/errors.ts';
import { MOVED } from '../../core/model/move.ts';
import { readIfPresent, saveFile } from '../../platform/files.ts';
import type { Handlers } from '../../rpc/contract.ts';
import { environmentOnArrival } from '../arrival-env.ts';
import { configureArrival, dropConfiguration } from '../configurations.ts';
import type { Keeper } from '../keeper.ts';
import type { Supervisor } from '../run/supervisor.ts';
import { untilStarted } from './until.ts';

/** The side of a move that the run comes to. docs/architecture.md has the protocol. */
export function arrivalHandlers(keeper: Keeper): Pick<Handlers<KeeperContract>, 'arrive' | 'settleArrival'> {
  const { machine } = keeper;
  /** Each move's verdict is final, and outlasts both the keeper and the run's own folder. */
  const verdictFile = (move: string): string => join(machine.paths.home, 'moves', move);

  /** Nothing is awaited between reading the verdict and writing it. */
  function receive(request: Parameters<Keeper['receive']>[0]): Supervisor {
    const file = verdictFile(request.arrival.move);
    const verdict = readIfPresent(file);
    if (verdict === 'refused') throw new NightcapError('The move was called off before it could finish.');
    const supervisor = verdict ? keeper.get(request.id) : keeper.receive(request);
    saveFile(file, 'arrived');
    return supervisor;
  }

  return {
    async arrive({ configuration, ...request }, { signal }) {
      const { id, plan, arrival } = request;
      const env = environmentOnArrival(await keeper.environmentFor(request), plan, arrival);
      const isHere = (): boolean => keeper.find(id)?.run.history.arrivals.at(-1)?.move === arrival.move;
      try {
        const isToConfigure = configuration && !isHere() && !readIfPresent(verdictFile(arrival.move));
        const configured = isToConfigure && (await configureArrival(machine.paths, configuration, arrival, env));
        return await untilStarted(receive({ ...request, env, ...configured }), signal);
      } finally {
        if (configuration && !isHere()) await dropConfiguration(machine.paths, arrival);
      }
    },

    async settleArrival({ id, move }, { signal }) {
      const supervisor = keeper.find(id);
      const arrivals = supervisor?.run.history.arrivals ?? [];
      const verdict = readIfPresent(verdictFile(move));
      let arrived = verdict ? verdict === 'arrived' : arrivals.some((arrival) => arrival.move === move);
      if (arrived && supervisor && arrivals.at(-1)?.move === move) {
        const { endReason } = await untilStarted(supervisor, signal);
        arrived = endReason !== 'not-started';
      }
      saveFile(verdictFile(move), arrived ? 'arrived' : 'refused');
      if (!arrived && arrivals.at(-1)?.move === move && supervisor?.run.history.end?.reason === 'not-started') {
        supervisor.run.record({
          type: 'ended',
          state: 'stopped',
          reason: MOVED,
          message: 'It could not start here, and stayed where it was.',
        });
      }
      return { arrived };
    },
  };
}
