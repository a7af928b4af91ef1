// Builds dist/. With --clean, files of earlier builds go first; without, they stay for a daemon that is running.
import { rmSync } from 'node:fs';
import { buildClaudePlugin, buildCommand } from './build-node.ts';
import { buildWeb } from './build-web.ts';

if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });

await Promise.all([buildCommand('dist'), buildClaudePlugin('dist/claude'), buildWeb('dist/web')]);
