import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import {
  builtInsOnDemand,
  compileLibraries,
  librariesBeside,
  librariesInside,
  libraryFile,
  PHONE_PAGE,
} from './build/libraries.mjs';
import { asComment, NOTICES_FILE, notePackages, noticesFor } from './build/licences.mjs';
import { phonePageModule } from './build/phone-page.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));

/** `import text from './file?raw'`, as the test runner understands it too. */
const rawText = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onLoad({ filter: /\.(sh|bash|zsh|fish)$/ }, async ({ path }) => ({
      contents: await readFile(path),
      loader: 'text',
    }));
  },
};

/** esbuild leaves regular expressions as they are, and one wide character doubles the source in V8's memory. */
const asAscii = (code) =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const isNotTypeScript = (path) => !path.endsWith('.ts');

/** Everything but node-pty is bundled, so that an install has one dependency and starts quickly. */
export async function buildAll({ outdir = join(root, 'dist'), builtAt = Date.now() } = {}) {
  await rm(outdir, { recursive: true, force: true });
  await mkdir(join(outdir, 'lib'), { recursive: true });
  // node-pty is not bundled, but it is shipped, with its header library compiled in.
  const shipped = new Set(['node-pty', 'node-addon-api'].map((name) => join(root, 'node_modules', name)));
  const noting = notePackages(shipped);
  const shared = { absWorkingDir: root, bundle: true, minifyWhitespace: true, minifySyntax: true, plugins: [noting] };
  const node = {
    ...shared,
    platform: 'node',
    target: 'node18',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    // ssh2 works without its optional native helpers, which a box could not load.
    external: ['node-pty', 'electron', 'cpu-features', '*.node'],
    define: { BUILT_AT: String(builtAt) },
    write: false,
  };
  const save = (name, code) => writeFile(join(outdir, name), code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
  const bundle = async (entry, options) =>
    asAscii((await build({ ...node, entryPoints: [entry], ...options })).outputFiles[0].text);
  const browser = { ...shared, minify: true, define: { 'process.env.NODE_ENV': '"production"' } };
  const [libraries, phonePage] = await Promise.all([compileLibraries(node), phonePageModule(browser)]);
  libraries.set(PHONE_PAGE, phonePage);
  const beside = { plugins: [noting, rawText, builtInsOnDemand, librariesBeside] };
  const inside = { plugins: [noting, rawText, builtInsOnDemand, librariesInside(libraries)] };

  const banner = { js: '#!/usr/bin/env node' };
  const program = async (name, options) =>
    save(`${name}.cjs`, await bundle(`src/bin/${name}.ts`, { ...options, banner }));

  const [box, workspace] = await Promise.all([
    bundle('src/bin/box.ts', inside),
    bundle('src/bin/workspace.ts', inside),
    ...[...libraries].map(([name, code]) => save(libraryFile(name), asAscii(code))),
    program('cli', beside),
    program('worker', beside),
    program('keeper', inside),
    program('holder', inside),
    bundle('src/app/main.ts', beside).then((code) => save('app.cjs', code)),
    bundle('src/app/preload.ts').then((code) => save('preload.cjs', code)),
    cp(join(root, 'src/cli/completions'), join(outdir, 'completions'), { recursive: true, filter: isNotTypeScript }),
    build({
      ...browser,
      outdir: join(outdir, 'renderer'),
      entryPoints: ['renderer/index.html', 'renderer/main.tsx', 'renderer/diff/index.html', 'renderer/diff/main.tsx'],
      loader: { '.html': 'copy' },
    }),
  ]);
  const notices = noticesFor(root, shipped);
  await save(NOTICES_FILE, notices);
  await save('box.cjs', box + asAscii(asComment(notices)));
  await save('workspace.cjs', workspace + asAscii(asComment(notices)));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildAll();
