// Walks a whole script, into every substitution, loop and function.
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { scanProgram } from './program.ts';
import { FETCHED, type Scan, UNKNOWN } from './scan.ts';
import { setVariable } from './variables.ts';
import { partsText, scanAssignment, textOf, wordsOf } from './words.ts';

/** Gives what the script would print, as far as that is known. */
export function scanScript(scan: Scan, source: string, input = ''): string {
  scan.spend('parsedChars', source.length);
  return visit(scan, parse(source), input);
}

function visit(scan: Scan, node: SyntaxNode, input = ''): string {
  switch (node.type) {
    case 'Command':
      return scanCommand(scan, node, input);
    case 'Pipeline': {
      const [only, second] = node.commands;
      if (only && !second) return visit(scan, only, input);
      return node.commands.reduce((piped, command) => scan.apart(() => visit(scan, command, piped)), input);
    }
    case 'Subshell':
      return scan.apart(() => visit(scan, node.body, input));
    case 'Redirected':
      return redirected(scan, node.redirects, input, (given) => visit(scan, node.command, given));
    case 'For': {
      const values = node.wordlist?.flatMap((word) => wordsOf(scan, word, visit)) ?? [];
      for (const value of values) scan.touch(value, 'mention');
      setVariable(scan, node.name.value, values.length === 1 ? values.join('') : UNKNOWN);
      return visit(scan, node.body, input);
    }
    case 'Word':
      return textOf(scan, node, visit);
    case 'Script':
      if (node.errors?.length) scan.findings.note('unreadable', 'Cannot be read as a shell command');
      return visitChildren(scan, node, input);
    default:
      return visitChildren(scan, node, input);
  }
}

function visitChildren(scan: Scan, node: SyntaxNode, input: string): string {
  let output = '';
  forEachChild(node, (child) => {
    const printed = visit(scan, child, input);
    if (printed) output = output ? `${output}\n${printed}` : printed;
  });
  return output;
}

function scanCommand(scan: Scan, command: Command, input: string): string {
  const words = command.name ? wordsOf(scan, command.name, visit) : [];
  for (const item of command.suffix) {
    if (item.type === 'Word') for (const word of wordsOf(scan, item, visit)) words.push(word);
    else if (item.type === 'Assignment') scanAssignment(scan, item, visit);
  }
  for (const item of command.prefix) if (item.type === 'Assignment') scanAssignment(scan, item, visit);
  // `export A=b` must not pass for a bare `export`, which prints the environment.
  if (command.suffix.some(({ type }) => type === 'Assignment')) words.push(UNKNOWN);
  return redirected(scan, command.redirects, input, (given) => scanProgram(scan, words, given, scanScript));
}

function redirected(
  scan: Scan,
  redirects: readonly Redirection[],
  piped: string,
  run: (input: string) => string,
): string {
  let input = piped;
  const written: string[] = [];
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      const { parts, text } = redirect.body;
      input = parts ? partsText(scan, parts, visit) : text;
      continue;
    }
    const target = redirect.target ? textOf(scan, redirect.target, visit) : '';
    if (redirect.type === 'HereString') input = target;
    else if (redirect.operator.endsWith('&') && /^\d*-?$/.test(target)) continue;
    else if (redirect.operator.includes('>')) {
      scan.touch(target, 'write');
      written.push(target);
    } else {
      scan.touch(target, 'read');
      input = scan.isDownloaded(target) ? FETCHED : UNKNOWN;
    }
  }
  const output = run(input);
  if (written.length > 0 && output.includes(FETCHED)) for (const path of written) scan.markDownloaded(path);
  return output;
}
