// Builds dist/. With --clean, files of earlier builds go first; without, they stay for a daemon that is running.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildWeb } from './build-web.ts';

if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });

await Promise.all([
  build({
    entryPoints: { flybridge: 'src/cli/main.ts' },
    outdir: 'dist',
    chunkNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // ws can use the first two, and does well without them. The third is native, and optional.
    external: ['bufferutil', 'utf-8-validate', '@napi-rs/keyring'],
    // Bundled CommonJS libraries still call require() for Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    logLevel: 'warning',
  }),
  // The Claude Code plugin is copied into the user's settings folder, so it is left readable.
  build({
    entryPoints: ['src/agents/claude/plugin/mod.ts', 'src/agents/claude/plugin/hook.ts'],
    outdir: 'dist/claude',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: ['./socket.js'],
    logLevel: 'warning',
  }),
  buildWeb('dist/web', 'dist/phone'),
]);
