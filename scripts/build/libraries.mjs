import { build } from 'esbuild';

/**
 * Big libraries that most starts never use. V8 reads through every function of a file before it runs any, which
 * would double the time of "nightcap ls", so these are compiled only when they are first required.
 */
const HEAVY = {
  ssh2: "module.exports = require('ssh2');",
  'smol-toml': "export { parse, stringify } from 'smol-toml';",
  conf: "export { default } from 'conf';",
  'electron-store': "export { default } from 'electron-store';",
  '@xterm/headless': "module.exports = require('@xterm/headless');",
  '@xterm/addon-serialize': "module.exports = require('@xterm/addon-serialize');",
  uqr: "export { renderUnicodeCompact } from 'uqr';",
  hono: "export { Hono } from 'hono';",
  '@hono/node-server': "export { createAdaptorServer } from '@hono/node-server';",
  // Its index would bring an XML parser along.
  plist: "export { build } from './node_modules/plist/dist/build.js';",
};
/** The page for the phone is loaded in the same way. */
export const PHONE_PAGE = 'phone-page';
const ANY_HEAVY = new RegExp(`^(${[...Object.keys(HEAVY), PHONE_PAGE].join('|')})$`);

export const libraryFile = (name) => `lib/${name.replace(/^@/, '').replace('/', '-')}.cjs`;

/** Each library's code, by name. */
export async function compileLibraries(options) {
  const compile = async ([name, contents]) => {
    const stdin = { contents, resolveDir: options.absWorkingDir };
    return [name, (await build({ ...options, stdin, minify: true, write: false })).outputFiles[0].text];
  };
  return new Map(await Promise.all(Object.entries(HEAVY).map(compile)));
}

const standIn = (codeFor) => ({
  name: 'heavy-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: ANY_HEAVY }, ({ path }) => ({ path, namespace: 'heavy' }));
    bundler.onResolve({ filter: /./, namespace: 'heavy' }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: 'heavy' }, ({ path }) => ({
      // An importer that is an ES module takes `module.exports` for the default export.
      contents: HEAVY[path]?.includes('{ default }')
        ? `export default ${codeFor(path)}.default;`
        : `module.exports = ${codeFor(path)};`,
    }));
  },
});

/** As files of their own, which cost nothing until they are needed. */
export const librariesBeside = standIn((name) => `require('./${libraryFile(name)}')`);

/** As text inside the bundle: for a box, and for processes that outlive the files that they were started from. */
export const librariesInside = (libraries) =>
  standIn((name) => {
    const code = JSON.stringify(`const module = { exports: {} };${libraries.get(name)}\nreturn module.exports;`);
    return `require('node:vm').compileFunction(${code}, ['require', '__dirname'], { filename: '${name}' })(require, __dirname)`;
  });

/** What Nightcap calls of the modules of Node's that take time and memory to load, and that few starts use. */
const ON_DEMAND = {
  crypto: 'createHash createHmac createPrivateKey randomBytes randomInt randomUUID',
  'fs/promises': 'cp mkdtemp open opendir readdir readFile realpath rm stat statfs writeFile',
  readline: 'createInterface',
  'readline/promises': 'createInterface',
};

/** A box may have a Node from before 20.12. */
const LACKING_IN_OLD_NODE = {
  crypto:
    "export const hash = (name, bytes) => load().hash?.(name, bytes) ?? createHash(name).update(bytes).digest('hex');",
};

/** Importing a name that is not listed fails the build. */
export const builtInsOnDemand = {
  name: 'built-ins-on-demand',
  setup(bundler) {
    const filter = new RegExp(`^node:(${Object.keys(ON_DEMAND).join('|')})$`);
    bundler.onResolve({ filter }, ({ path, namespace }) =>
      namespace === 'on-demand'
        ? { path, external: true }
        : { path: path.replace('node:', ''), namespace: 'on-demand' },
    );
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: `let loaded; const load = () => (loaded ??= require('node:${path}'));${ON_DEMAND[path].replace(/\w+/g, 'export const $& = (...args) => load().$&(...args);')}${LACKING_IN_OLD_NODE[path] ?? ''}`,
    }));
  },
};
