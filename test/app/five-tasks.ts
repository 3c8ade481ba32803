import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { installAgents, needsRealAgents } from '../support/agents/index.ts';
import { startMockApi } from '../support/agents/mock-api.ts';
import { createAppSandbox } from '../support/app/index.ts';
import { createFailingProject, MEND, TASK } from '../support/project.ts';
import { createRepositoryIn, toolsIn } from '../support/tasks.ts';
import { ZONE_AT_MIDNIGHT } from '../support/time-zone.ts';

// The script of five-tasks.slow.test.ts: what the user asks for, and what the model does about it.

const LIMIT_MS = 10_000;

export const FOLLOW_UP = 'Mend the link in the footer too';

export const TASKS = {
  sum: { agent: 'claude', project: 'shop', task: TASK, verify: 'npm test' },
  links: { agent: 'claude', project: 'site', task: 'Mend the dead links', verify: 'sh check-links' },
  total: {
    agent: 'codex',
    project: 'shop',
    task: 'Add a total of many numbers',
    verify: 'node verify-total.js',
    after: 'sum',
  },
  images: { agent: 'codex', project: 'site', task: 'Make the images small enough', verify: 'sh check-images' },
  gallery: { agent: 'claude', project: 'site', task: 'Add a gallery', verify: 'test -e gallery.html', after: 'images' },
};

/** The answers to each task in turn. The last one is repeated. */
const ANSWERS = {
  sum: [{ text: 'All tests pass.' }, { run: MEND }, { text: 'The sum **adds** now. See `sum.js`.' }],
  links: [
    { run: `echo '<a href="/help">Help</a>' > index.html` },
    { text: 'The link to the help page works again.' },
    { run: `echo '<a href="/about">About</a>' > footer.html` },
    { text: 'The footer is mended too.' },
  ],
  total: [
    { run: `echo "const { sum } = require('./sum.js');" > total.js` },
    { hang: true },
    { run: `echo 'exports.total = (all) => all.reduce((a, b) => sum(a, b), 0);' >> total.js` },
    { text: 'I added `total`, on top of `sum`.' },
  ],
  images: [{ run: 'echo quality=80 > images.conf' }, { text: 'The images are small now.' }],
  gallery: [{ text: 'I was never to be asked.' }],
};

/** `asked` has the conversations that it has answered, by task. Claude Code's allowance runs out with "links". */
function scriptedModel() {
  const asked = Object.fromEntries(Object.keys(TASKS).map((name) => [name, []]));
  const limit = { resetsAt: null };
  function reply(conversation) {
    const [name] = Object.entries(TASKS).find(([, { task }]) => conversation.includes(task));
    if (name === 'links') limit.resetsAt ??= Date.now() + LIMIT_MS;
    if (TASKS[name].agent === 'claude' && Date.now() < limit.resetsAt) return { limitUntil: limit.resetsAt };
    const turn = asked[name].push(conversation) - 1;
    return ANSWERS[name][turn] ?? ANSWERS[name].at(-1);
  }
  return { asked, limit, reply };
}

function createShop({ project, env }) {
  const { git, write } = createFailingProject({ project, env });
  write('notes', 'committed\nstaged\n');
  git('add', 'notes');
  write('verify-total.js', "process.exitCode = require('./total.js').total([1, 2, 3]) === 6 ? 0 : 1;\n");
  return { ...toolsIn(project, env), folder: project };
}

function createSite({ home, env }) {
  const project = join(home, 'site');
  mkdirSync(project);
  const tools = createRepositoryIn({ project, env });
  tools.write('index.html', '<a href="/gone">Help</a>\n');
  tools.write('check-links', '! grep gone index.html\n');
  tools.write('check-images', 'echo "hero.png has 2.4 MB, and the limit is 500 KB"; exit 1\n');
  tools.git('add', '.');
  tools.git('commit', '-qm', 'Add the site');
  tools.edit('a', 'one', 'uncommitted');
  return { ...tools, folder: project };
}

/** A Mac with both agents, and two repositories with uncommitted work in them. */
export async function createEvening(context) {
  needsRealAgents(context);
  const box = await createAppSandbox(context);
  const projects = { shop: createShop(box), site: createSite(box) };
  const model = scriptedModel();
  const api = await startMockApi(model.reply);
  const trusted = Object.values(projects).map(({ folder }) => folder);
  box.env.PATH = `${installAgents(box.home, api, { trusted, subscription: true })}:${box.env.PATH}`;
  writeFileSync(join(box.home, '.profile'), `export PATH="${box.env.PATH}" TZ=${ZONE_AT_MIDNIGHT}\n`);

  /** What a command prints. It has to succeed. NIGHTCAP_SCREENSHOTS names a folder that gets a transcript. */
  async function nightcap(args: string[], cwd = box.home) {
    const { code, stdout, stderr } = await box.cli(args, { cwd });
    const folder = process.env.NIGHTCAP_SCREENSHOTS;
    const transcript = `$ nightcap ${args.join(' ')}\n${stderr}${stdout}\n`;
    if (folder) writeFileSync(join(folder, 'five-tasks.txt'), transcript, { flag: 'a' });
    expect(code, transcript).toBe(0);
    return stdout;
  }
  return { ...box, projects, model, nightcap };
}
