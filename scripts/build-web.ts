import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { type BuildOptions, build } from 'esbuild';

type Files = Map<string, Uint8Array | string>;

async function bundle(options: BuildOptions): Promise<Files> {
  const { outputFiles } = await build({
    ...options,
    outdir: '.',
    bundle: true,
    minify: true,
    target: ['chrome111', 'safari16.4', 'firefox115'],
    write: false,
    logLevel: 'warning',
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}

/** One edition of the app: its page, and all that the page loads, each under its content's hash. */
async function edition(source: string, styles: string): Promise<Files> {
  const files = await bundle({
    entryPoints: [
      { in: `${source}/main.tsx`, out: 'app' },
      { in: styles, out: 'app' },
      { in: 'src/web/icon.svg', out: 'icon' },
    ],
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    splitting: true,
    format: 'esm',
  });
  // The page names its files without their hashes, as in href="/app.css".
  const page = readFileSync(`${source}/index.html`, 'utf8').replace(
    /"\/(\w+)(\.(?:js|css|svg))"/g,
    (_, stem, extension) => {
      const name = [...files.keys()].find((each) => each.startsWith(`${stem}-`) && extname(each) === extension);
      if (!name) throw new Error(`index.html names /${stem}${extension}, which the build does not make.`);
      return `"/${name}"`;
    },
  );
  // The script imports these at once, and a phone should not need a second round trip to find that out.
  const shared = [...files.keys()].filter((name) => name.startsWith('chunk-'));
  const preloads = shared.map((name) => `<link rel="modulepreload" href="/${name}" />`).join('');
  return files.set('index.html', page.replace('</head>', `${preloads}</head>`));
}

/** One flat folder, with each file also compressed ahead of time. */
function write(folder: string, files: Iterable<[string, Uint8Array | string]>): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of files) {
    writeFileSync(join(folder, name), contents);
    writeFileSync(join(folder, `${name}.gzip`), gzipSync(contents, { level: 9 }));
    writeFileSync(join(folder, `${name}.br`), brotliCompressSync(contents));
  }
}

/** Builds the app twice, so that neither the desk nor a gateway serves code that only the other uses. */
export async function buildWeb(deskFolder: string, gatewayFolder: string): Promise<void> {
  const source = 'src/web/gateway';
  write(deskFolder, await edition('src/web/desk', 'src/web/app.css'));
  write(gatewayFolder, await edition(source, `${source}/gateway.css`));
  // An installed app finds these again by name.
  write(gatewayFolder, await bundle({ entryPoints: { sw: `${source}/service-worker.ts` }, format: 'iife' }));
  write(
    gatewayFolder,
    readdirSync(`${source}/public`).map((name) => [name, readFileSync(`${source}/public/${name}`)]),
  );
}
