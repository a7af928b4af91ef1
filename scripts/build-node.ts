import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

/** Commands that are typed, or scripted, many times a day. Node starts one CommonJS file far sooner than modules. */
const QUICK = ['status', 'respond', 'show', 'control', 'run'].map((name) => `./${name}.ts`);

const common: BuildOptions = { bundle: true, platform: 'node', target: 'node20.19', logLevel: 'warning' };

/** Builds the command with its quick parts inside it, and all else that it imports on demand as modules beside it. */
export async function buildCommand(folder: string): Promise<void> {
  const onDemand: Record<string, string> = {};
  const leaveOut: Plugin = {
    name: 'on demand',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import' || QUICK.includes(path)) return undefined;
        const name = `${basename(resolve(resolveDir, path, '..'))}-${basename(path, '.ts')}`;
        onDemand[name] = resolve(resolveDir, path);
        return { path: `./${name}.mjs`, external: true };
      });
    },
  };
  await build({
    ...common,
    entryPoints: { flybridge: 'src/cli/main.ts' },
    outdir: folder,
    format: 'cjs',
    minify: true,
    define: { 'import.meta.dirname': '__dirname' },
    plugins: [leaveOut],
  });
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');

  await build({
    ...common,
    entryPoints: onDemand,
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    chunkNames: '[name]-[hash]',
    format: 'esm',
    splitting: true,
    minify: true,
    // ws can use the first two, and does well without them. The third is native, and optional.
    external: ['bufferutil', 'utf-8-validate', '@napi-rs/keyring'],
    // Bundled CommonJS libraries still call require() for Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
}

/** The plugin is copied into the user's settings folder, so it is left readable. */
export async function buildClaudePlugin(folder: string): Promise<void> {
  const entryPoints = ['src/agents/claude/plugin/mod.ts', 'src/agents/claude/plugin/hook.ts'];
  await build({ ...common, entryPoints, outdir: folder, format: 'esm', external: ['./socket.js'] });
}
