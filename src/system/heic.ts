import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { limits } from '../protocol/limits.ts';
import { findProgram } from './children.ts';

const CONVERTERS: Record<string, (from: string, to: string) => string[]> = {
  sips: (from, to) => ['-s', 'format', 'jpeg', from, '--out', to],
  'heif-convert': (from, to) => ['-q', '85', from, to],
};

/** No agent reads HEIC, which is what an iPhone takes. */
export async function heicToJpeg(bytes: Buffer): Promise<Buffer> {
  const [name, argumentsFor] = Object.entries(CONVERTERS).find(([each]) => findProgram(each)) ?? [];
  if (!name || !argumentsFor) {
    throw new Error(
      'The agents cannot read HEIC, and this machine has no converter. Install heif-convert (libheif-examples), or send a JPEG.',
    );
  }
  const folder = await mkdtemp(join(tmpdir(), 'flybridge-'));
  try {
    const from = join(folder, 'in.heic');
    await writeFile(from, bytes, { mode: 0o600 });
    await promisify(execFile)(name, argumentsFor(from, join(folder, 'out.jpg')), { timeout: limits.agentStartMs });
    // A file that holds several pictures gives out-1.jpg and so on.
    const [first = 'out.jpg'] = (await readdir(folder)).filter((file) => /^out(-1)?\.jpg$/.test(file));
    return await readFile(join(folder, first));
  } catch {
    throw new Error(`${name} could not convert the HEIC image. Send a JPEG.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
