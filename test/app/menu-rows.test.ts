import { expect, test } from 'vitest';
import { nextTask } from '../../src/core/model/queue.ts';
import { needsAttention, stateLabel } from '../../src/core/model/run.ts';
import { agent, runFrom, started } from '../support/scripted-night.ts';

test('a run waits for you as soon as it has a request, which can come before its dialog is drawn', () => {
  const events = [
    [0, started(1)],
    [0, agent({ name: 'claude', activity: 'working' })],
  ];
  const working = runFrom({ id: 'a', start: 0, events });
  const asking = { ...working, agent: { ...working.agent, request: { id: 'r', summary: 'Run: make' } } };
  expect([stateLabel(working), needsAttention(working)]).toEqual(['running, quiet', false]);
  expect([stateLabel(asking), needsAttention(asking)]).toEqual(['waiting for you', true]);
});

test('a task that comes after a paused one is not the next', () => {
  const task = (id, status, afterId = null) => ({ id, status, afterId, waitsUntil: null });
  const held = [task('first', 'paused'), task('second', 'waiting', 'first')];
  expect(nextTask(held)).toBeNull();
  expect(nextTask([...held, task('third', 'waiting')]).id).toBe('third');
  expect(nextTask([task('first', 'running'), held[1]]).id).toBe('second');
});
