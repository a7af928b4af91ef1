import type { Action, FileChange } from '../agent.ts';
import { type Access, type Inquiry, noteAccess, readingsOf } from './access.ts';
import { bounds } from './bounds.ts';
import { Unreadable } from './findings.ts';
import { isDestructiveSql } from './scan/databases.ts';
import { Scan } from './scan/scan.ts';
import { scanScript } from './scan/script.ts';

type Tool = Extract<Action, { kind: 'tool' }>;

const WRITING_TOOL = /write|edit|create|delete|remove|move|rename|save|append|patch|mkdir/i;
const FILE_TOOL = /file|dir|folder|notebook|^(write|edit|multiedit|delete|move|patch|apply_patch)$/i;
const PATH_KEY = /(path|file|filename|dir|directory|folder|source|destination|target|cwd)s?$/i;
const PROSE_KEY = /^(content|text|body|title|message|description|prompt|pattern|(old|new)_?(string|text))$/i;
const PATH_START = /^(\/|~\/|\.\.?\/|\.\w)\S*$/;

function notePath(inquiry: Inquiry, typed: string, cwd: string | undefined, access: Access): void {
  for (const path of readingsOf(inquiry.site, typed, cwd)) noteAccess(inquiry, path, cwd, access);
}

export function scanEdit(inquiry: Inquiry, files: FileChange[], cwd: string | undefined): void {
  for (const { path, movedTo } of files) {
    notePath(inquiry, path, cwd, 'write');
    if (movedTo !== undefined) notePath(inquiry, movedTo, cwd, 'write');
  }
}

export function scanTool(inquiry: Inquiry, tool: Tool, cwd: string | undefined): void {
  if (!tool.effects) {
    scanUnknownTool(inquiry, tool, cwd);
    return;
  }
  const { reads = [], searches = [], writes = [], network } = tool.effects;
  for (const path of [...reads, ...searches]) notePath(inquiry, path, cwd, 'read');
  for (const path of writes) notePath(inquiry, path, cwd, 'write');
  if (network) inquiry.findings.note('network', 'Uses the network');
}

/** Guesses from the names of the tool and of its fields. A guess can only raise the tier. */
function scanUnknownTool(inquiry: Inquiry, { name, input }: Tool, cwd: string | undefined): void {
  const { findings } = inquiry;
  if (/^mcp__(flybridge|microbridge)/i.test(name)) findings.note('flybridge', 'Controls Flybridge itself');
  const scan = new Scan(inquiry, cwd);
  for (const [key, text] of stringsIn(input)) {
    if (PROSE_KEY.test(key)) continue;
    if (/^(command|cmd)$/i.test(key)) scanScript(scan, text);
    else if (/^(sql|query|statement)$/i.test(key) && /sql|postgres|database|db|supabase/i.test(name)) {
      if (isDestructiveSql(text)) findings.note('destructive', 'Drops or empties database objects');
    } else if (/^(https?|wss?):\/\//i.test(text)) findings.note('network', 'Uses the network');
    else if (PATH_KEY.test(key) || PATH_START.test(text) || text.startsWith('file://')) {
      // To a tool for pages or tickets, `/docs/intro` is no file.
      const writes = WRITING_TOOL.test(name) && (FILE_TOOL.test(name) || /file/i.test(key));
      notePath(inquiry, text.replace(/^file:\/\//, ''), cwd, writes ? 'write' : 'mention');
    }
  }
}

/** Each string with the key that it is under. */
function* stringsIn(input: unknown): Generator<[key: string, text: string]> {
  const queue: [key: string, value: unknown][] = [['', input]];
  for (const [key, value] of queue) {
    if (typeof value === 'string') yield [key, value];
    if (typeof value !== 'object' || value === null) continue;
    for (const [inner, item] of Object.entries(value)) {
      if (queue.length >= bounds.toolValues) throw new Unreadable('Too large to check');
      queue.push([Array.isArray(value) ? key : inner, item]);
    }
  }
}
