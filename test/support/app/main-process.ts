const DROPPED = 'promise was garbage collected';

/**
 * Makes `electron.evaluate` do its work once and always answer. The debugger holds an answer weakly, and V8 drops it
 * when garbage is collected just before it is sent. So the main process keeps each answer, to be asked for again.
 */
export function keepAnswers(electron) {
  const evaluate = electron.evaluate.bind(electron);
  let calls = 0;
  electron.evaluate = async (work, argument) => {
    // The debugger breaks into whatever the main process is doing, so the work waits for a turn of its own.
    const body = `globalThis.answers ??= [];
      return (answers[${calls++}] ??= new Promise((go) => setImmediate(go)).then(() => (${work})(modules, argument)));`;
    const ask = new Function('modules', 'argument', body);
    for (;;) {
      try {
        return await evaluate(ask, argument);
      } catch (error) {
        if (!error.message.includes(DROPPED)) throw error;
      }
    }
  };
}
