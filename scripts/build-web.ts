import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';

/** Builds the web app into one flat folder: each file under its content's hash, and compressed ahead of time. */
export async function buildWeb(folder: string): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: [
      { in: 'src/web/main.tsx', out: 'app' },
      { in: 'src/web/app.css', out: 'app' },
      { in: 'src/web/icon.svg', out: 'icon' },
    ],
    outdir: folder,
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['chrome111', 'safari16.4', 'firefox115'],
    write: false,
    logLevel: 'warning',
  });
  const files = new Map<string, Uint8Array | string>(
    outputFiles.map(({ path, contents }) => [basename(path), contents]),
  );

  // The page names its files without their hashes, as in href="/app.css".
  const page = readFileSync('src/web/index.html', 'utf8').replace(/"\/(\w+)(\.\w+)"/g, (_, stem, extension) => {
    const name = [...files.keys()].find((each) => each.startsWith(`${stem}-`) && extname(each) === extension);
    if (!name) throw new Error(`index.html names /${stem}${extension}, which the build does not make.`);
    return `"/${name}"`;
  });
  files.set('index.html', page);

  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of files) {
    writeFileSync(join(folder, name), contents);
    writeFileSync(join(folder, `${name}.gzip`), gzipSync(contents, { level: 9 }));
    writeFileSync(join(folder, `${name}.br`), brotliCompressSync(contents));
  }
}
