import { type Call, hasOption } from './call.ts';
import { RULE_GROUPS, type Rule, WRITES_HERE } from './rules.ts';
import type { Scan } from './scan.ts';

type Consequence = (scan: Scan) => void;

const VERB_OPERANDS = 5;
const VERB_CHARS = 300;
/** `pkill node` ends the daemon as surely as naming it does. */
const NAMES_THE_DAEMON = /flybridge|microbridge|^node$/i;

/** Built on first use, to keep it out of the daemon's start. */
let rulesByProgram: Map<string, [Rule, Consequence][]> | undefined;

function indexRules(): Map<string, [Rule, Consequence][]> {
  const index = new Map<string, [Rule, Consequence][]>();
  const add = (rule: Rule, consequence: Consequence): void => {
    for (const name of rule.programs.split(' ')) index.set(name, [...(index.get(name) ?? []), [rule, consequence]]);
  };
  for (const { concern, reason, rules } of RULE_GROUPS) {
    for (const rule of rules) add(rule, (scan) => scan.findings.note(concern, reason));
  }
  for (const rule of WRITES_HERE) add(rule, (scan) => scan.touch('.', 'write'));
  return index;
}

function killsTheDaemon({ site }: Scan, { program, args, input }: Call): boolean {
  if (!/^(kill|pkill|killall)$/.test(program)) return false;
  const isEveryProcess = program === 'kill' && args.length > 1 && args.at(-1) === '-1';
  return (
    isEveryProcess || [...args, input].some((word) => NAMES_THE_DAEMON.test(word) || word === `${site.disk.processId}`)
  );
}

export function scanKnownCommand(scan: Scan, call: Call): void {
  if (killsTheDaemon(scan, call)) scan.findings.note('flybridge', 'Could stop Flybridge itself');
  rulesByProgram ??= indexRules();
  const rules = rulesByProgram.get(call.program);
  if (!rules) return;
  const verbs = call.operands.slice(0, VERB_OPERANDS).join(' ').slice(0, VERB_CHARS);
  for (const [{ verb, flag, unlessFlag }, consequence] of rules) {
    const applies =
      (!verb || verb.test(verbs)) && (!flag || hasOption(call, flag)) && !(unlessFlag && hasOption(call, unlessFlag));
    if (applies) consequence(scan);
  }
}
