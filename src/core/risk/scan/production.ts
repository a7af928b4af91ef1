// A word such as `prod` counts only where it names what a command is aimed at, or the task that it runs.
import { lastName } from '../path-text.ts';
import { type Call, optionValues, setOf } from './call.ts';
import { DATABASE_CLIENTS } from './databases.ts';
import type { Scan } from './scan.ts';

const NAMES_PRODUCTION = /(^|[^a-z])prod(uction)?($|[^a-z])/i;
const SHIPS = /^(deploy|release|publish)($|[:._-](?!(notes|check|test|dry|build)))|[:_-]deploy(\.\w+)?$/;
const CHANGES_DATA = /^(db:|migrat|seed|console$|dbshell$|upgrade$)|:(migrate|seed)/;
const TARGET_OPTION = /^--(context|namespace|profile|project|env|environment|stage|app|host|url)$|^-n$/;
const TARGET_VARIABLES = 'NODE_ENV RAILS_ENV APP_ENV MIX_ENV ENV STAGE AWS_PROFILE DATABASE_URL'.split(' ');

const TASK_RUNNERS = setOf('npm pnpm yarn bun make just task rake mix mvn gradle gradlew turbo nx');
const SCRIPT_RUNNERS = setOf('sh bash zsh node tsx python ruby');
const REMOTE_SHELLS = setOf('ssh ansible ansible-playbook cap');
const INFRASTRUCTURE = setOf('kubectl oc helm terraform tofu pulumi aws gcloud az heroku fly flyctl wrangler');

function taskOf({ program, operands: [first = '', second = ''] }: Call, isScript: boolean): string {
  if (TASK_RUNNERS.has(program)) return /^run(-script)?$/.test(first) ? second : first;
  if (SCRIPT_RUNNERS.has(program)) return lastName(first);
  return isScript || program.endsWith('.sh') ? program : '';
}

function hostsIn({ program, operands }: Call): string[] {
  if (REMOTE_SHELLS.has(program) || DATABASE_CLIENTS.has(program)) return operands.filter((word) => !/\s/.test(word));
  if (!/^(curl|wget|scp|rsync)$/.test(program)) return [];
  return operands.flatMap((word) => /^\w+:\/\/([^/]+)/.exec(word)?.[1] ?? /^([^/:]+):/.exec(word)?.[1] ?? []);
}

/** `isScript` is for a program that was named by its path. */
export function scanProduction(scan: Scan, call: Call, isScript: boolean): void {
  const task = taskOf(call, isScript);
  if (SHIPS.test(task) && !/\.(test|spec)\./.test(task) && !call.args.includes('--dry-run')) {
    scan.findings.note('production', `Runs ${task}, which may ship to production`);
  }

  const { program, args } = call;
  const mayChangeData =
    !/^(git|echo|printf|grep|rg|ls|cat|find|mkdir)$/.test(program) &&
    call.operands.slice(0, 3).some((word) => CHANGES_DATA.test(word));
  const isAimed = mayChangeData || INFRASTRUCTURE.has(program) || DATABASE_CLIENTS.has(program);
  const targets = isAimed
    ? [
        task,
        ...args.filter((arg) => arg.startsWith('--prod')),
        ...optionValues(call, TARGET_OPTION),
        ...TARGET_VARIABLES.map((name) => scan.variables.get(name) ?? ''),
      ]
    : [];
  if ([...targets, ...hostsIn(call)].some((target) => NAMES_PRODUCTION.test(target))) {
    scan.findings.note('production', 'Is aimed at production');
  }
}
