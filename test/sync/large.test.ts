import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deltaOf, fileKey, keyOf, patched } from '../../src/sync/state/inventory.ts';
import { readInventoryRecord, writeInventoryRecord } from '../../src/sync/state/inventory-record.ts';
import { Memory } from '../../src/sync/state/memory.ts';
import { readRecord } from '../../src/sync/state/records.ts';
import { validate, validPatch } from '../../src/sync/wire/validate.ts';
import { tempFolder } from '../support/temp.ts';
import { COMMITTED, filesOf, makeWorld, pathWith, read } from './world.ts';

// The short cuts that only a large project takes.

const MANY = `${COMMITTED}; mkdir many; for n in $(seq 220); do echo $n >many/$n; done
  printf '$Id$\\nline\\n' >many/converted; chmod 755 many/1; chmod 600 many/2
  echo 'many/* text eol=crlf ident' >.gitattributes; git add . 2>/dev/null; git commit -qm many
  echo X >many/3; rm many/4; echo staged >many/5; git add many/5 2>/dev/null`;

test.each(['works', 'fails', 'fails the second time'])(
  'files arrive byte for byte when the checkout by git %s',
  async (how) => {
    const w = makeWorld(`${MANY}; mkdir more; for n in $(seq 220); do echo more $n >more/$n; done; git add more`);
    const realGit = w.sh(w.top, 'command -v git').trim();
    w.box.env.PATH = `${pathWith(w, 'sh')}:${w.box.env.PATH}`;
    const failsAt = { works: 3, fails: 1, 'fails the second time': 2 }[how];
    const after = `echo >>"$HOME/checkouts"; test $(wc -l <"$HOME/checkouts") -lt ${failsAt}; exit`;
    const script = `#!/bin/sh\ncase "$*" in *checkout-index*) "${realGit}" "$@"; ${after};; esac; exec "${realGit}" "$@"`;
    writeFileSync(join(w.top, 'bin/git'), script, { mode: 0o755 });
    const { root, displaced } = await w.send();
    expect(read(w.box.env.HOME, 'checkouts')).toBe('\n\n');
    expect([filesOf(root), displaced]).toEqual([filesOf(w.project), []]);
    expect(w.sh(root, 'git ls-files -s more many/1 many/5')).toBe(
      w.sh(w.project, 'git ls-files -s more many/1 many/5'),
    );
  },
);

test('what was checked out ahead from the last commit becomes what the user has', async () => {
  const w = makeWorld(`${COMMITTED}; mkdir -p many gone/deep; for n in $(seq 220); do echo $n >many/$n; done
    echo x >gone/deep/x; ln -s 1 many/link; chmod 755 many/1 many/2; head -c 900000 /dev/urandom >large
    git add .; git commit -qm many; git branch other HEAD~
    git rm -rq gone many/3; git rm -q --cached many/4; echo many/4 >>.gitignore; chmod 644 many/2; chmod 600 many/5
    echo staged >many/6; git add many/6; echo edit >many/7; rm many/8; ln -s ../a many/8; rm many/9; mkdir many/9
    echo inner >many/9/file; git update-index --assume-unchanged many/10; git update-index --chmod=+x many/11`);
  const { channel, bytes } = w.connect();
  const { root } = await w.send({}, channel);
  w.sh(w.project, 'rm many/4');
  expect(w.stateOf(root)).toEqual(w.stateOf(w.project));
  expect(w.sh(root, 'git ls-files -sv; ls')).toBe(w.sh(w.project, 'git ls-files -sv; ls'));
  // The large file came once, with the history.
  expect(bytes.up).toBeLessThan(1_200_000);
});

test('a name that git will not check out arrives, with all the others', async () => {
  const w = makeWorld(
    `${MANY}; echo x >'many/git~1'; git -c core.protectNTFS=false add . 2>/dev/null; git commit -qm odd`,
  );
  expect(filesOf((await w.send()).root)).toEqual(filesOf(w.project));
});

test.each(['022', '077', '002'])('files and folders keep their modes on a box whose umask is %s', async (umask) => {
  const w = makeWorld(`${COMMITTED}; mkdir private shared; echo 1 | tee private/f shared/f run >/dev/null
    chmod 700 private; chmod 775 shared; chmod 664 shared/f; chmod 755 run; git add .; git commit -qm modes`);
  const { root } = await w.send({}, w.connectToProcess(`umask ${umask}`).channel);
  const modesIn = (folder) => ['private', 'shared', 'src'].map((name) => statSync(join(folder, name)).mode);
  expect([filesOf(root), modesIn(root)]).toEqual([filesOf(w.project), modesIn(w.project)]);
});

test('the index stays out of a first copy only while it is that of the last commit', async () => {
  const sendAfter = async (script) => {
    const w = makeWorld(`${COMMITTED}; mkdir many; for n in $(seq 220); do echo $n >many/$n; done
      git add .; git commit -qm many; echo edit >many/1; ${script}`);
    const { channel, bytes } = w.connect();
    const first = await w.send({}, channel);
    expect(w.sh(first.root, 'git ls-files -sv')).toBe(w.sh(w.project, 'git ls-files -sv'));
    // Both ends have recorded all of it, or the next pass would not know what to take out.
    w.sh(w.project, 'git rm -q many/2');
    await w.send({ after: first });
    expect(w.stateOf(first.root)).toEqual(w.stateOf(w.project));
    return bytes.up;
  };
  const twentyBytesForEachId = 220 * 20;
  const withNothingStaged = await sendAfter('');
  expect(await sendAfter('git update-index --assume-unchanged b')).toBeGreaterThan(
    withNothingStaged + twentyBytesForEachId,
  );
});

test('hashes are saved once the channel closes, also after a refusal', async () => {
  const w = makeWorld();
  const saved = join(w.laptop.stateFolder, 'transfer/hashes');
  const { channel, end } = w.connect();
  await w.send({}, channel);
  expect(existsSync(saved)).toBe(false);
  await end();
  expect(readdirSync(saved)).toHaveLength(1);

  rmSync(saved, { recursive: true });
  w.sh(w.project, 'git rev-parse HEAD >.git/MERGE_HEAD');
  await expect(w.send()).rejects.toThrow('A merge is in progress');
  expect(readdirSync(saved)).toHaveLength(1);
});

test('a later pass sees an edit that keeps the size and the date, and a change to the index', async () => {
  const w = makeWorld();
  await expect.poll(() => Date.now() - statSync(join(w.project, '.git/index')).ctimeMs).toBeGreaterThan(100);
  const first = await w.send();
  w.sh(w.project, 'cp -p src/c ../date; echo d >src/c; touch -r ../date src/c; git rm -q --cached b');
  await w.send({ after: first });
  expect([filesOf(first.root), w.sh(first.root, 'git ls-files b')]).toEqual([filesOf(w.project), '']);
});

test('a small change to a large record is an amendment, which only that edition takes', () => {
  const file = join(tempFolder(), 'record.json');
  const context = { env: {}, stateFolder: '/nowhere', memory: new Memory() };
  const anew = { ...context, memory: undefined };
  const sent = new Map(Array.from({ length: 30_001 }, (_, index) => [`${index}`, 'old']));
  const later = patched(sent, [
    ['1', 'new'],
    ['2', null],
  ]);
  const read = (reader) => {
    const { id, sent: got } = readInventoryRecord(reader, file);
    return [id, got.size, got.get('1')];
  };
  writeInventoryRecord(context, file, { id: 'first', sent });
  writeInventoryRecord(context, file, { id: 'second', sent: later });
  expect(readRecord(file).id).toBe('first');
  expect([read(context), read(anew)]).toEqual(Array(2).fill(['second', 30_000, 'new']));

  // As the first release would, which knows of no amendment.
  writeFileSync(file, JSON.stringify({ version: 1, content: { id: 'third', sent: [['1', 'released']] } }));
  expect([read(context), read(anew)]).toEqual(Array(2).fill(['third', 1, 'released']));
});

test('a delta holds exactly what differs, in whatever order the entries stand', () => {
  const inventory = fc.array(fc.tuple(fc.constantFrom(...'abcdefg'), fc.constantFrom('', '1'))).map((e) => new Map(e));
  const isExact = fc.property(inventory, inventory, (from, to) => {
    const differing = [...'abcdefg'].filter((key) => from.get(key) !== to.get(key));
    expect(deltaOf(from, to).sort()).toEqual(differing.map((key) => [key, to.get(key) ?? null]));
  });
  fc.assert(isExact, { seed: 1, numRuns: 300 });
});

test.each(['src/../x', 'src/.git/x', 'other/x', 'src/c/x'])('%s is refused among sound files', (path) => {
  const file = `644 ${'0'.repeat(64)} 1`;
  const inventory = new Map(
    [
      ['src', 'folder 755'],
      ['src/c', file],
      [path, file],
    ].map(([name, value]) => [fileKey(name), value]),
  );
  expect(() => validate(inventory)).toThrow('not safe to write');
});

test('a patch is refused when it takes away what an unchanged entry rests on', () => {
  const valid = new Map([
    [fileKey('d'), 'folder 755'],
    [fileKey('d/l'), 'link x'],
    [keyOf('repo', ''), 'sha1'],
    [keyOf('ref', '', 'HEAD'), 'ref: refs/heads/main'],
  ]);
  for (const entry of [
    [fileKey('d'), 'link /'],
    [fileKey('d'), null],
    [keyOf('repo', ''), null],
    [keyOf('ref', '', 'HEAD'), null],
    [fileKey('../x'), 'link x'],
  ])
    expect(() => validPatch(valid, [entry]), JSON.stringify(entry)).toThrow('not safe to write');
  expect(validPatch(valid, [[fileKey('d/l'), null]]).size).toBe(3);
});
