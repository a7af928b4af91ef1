#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../protocol/text.ts';
import { VERSION } from '../system/installation.ts';
import { fail } from './output.ts';

const ID_HELP = 'Ids are in `flybridge status`, and any unique start of one will do.';

const program = new Command('flybridge')
  .description(
    "See every coding agent's state, and answer, steer or stop it from one place.\nWith no command: start the daemon if needed, and open the page.",
  )
  .version(VERSION)
  .option('--json', 'print one JSON document')
  .option('--no-open', 'with no command, or demo: print the link without opening it')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .helpCommand(true)
  .exitOverride()
  .allowExcessArguments()
  .action(async (options) => {
    const [unknown] = program.args;
    if (unknown) throw new Error(`There is no command "${unknown}". See flybridge --help.`);
    await (await import('./open.ts')).open(options);
  });

const command = (usage: string, description: string, parent = program): Command =>
  parent.command(usage).description(description).allowExcessArguments(false);
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const imageOption = (): Option => new Option('--image <file>', 'attach a picture; may be repeated').argParser(repeated);

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

command('status', 'list sessions and the requests that wait')
  .option('-w, --watch', 'keep the list up to date')
  .action(async (options) => (await import('./status.ts')).status(options));

command('show [id]', 'print the whole of a request').action(async (id) => (await import('./show.ts')).show(id));

command('approve [id]', 'allow a request')
  .option('--session', 'also allow the like for the rest of the session, where the agent offers that')
  .addHelpText('after', `\n${ID_HELP} Without one, exactly one request must be waiting.`)
  .action(async (id, options) => (await import('./respond.ts')).approve(id, options));

command('deny [id]', 'refuse a request')
  .option('-n, --note <text>', 'tell the agent why, or what to do instead')
  .addHelpText('after', `\n${ID_HELP} Without one, exactly one request must be waiting.`)
  .action(async (id, options) => (await import('./respond.ts')).deny(id, options));

command('answer <id> <choice...>', "answer an agent's question")
  .addHelpText(
    'after',
    '\nGive one choice for each question: its number, its label, or your own words.\nWhere several may be chosen, join their numbers or labels with commas.',
  )
  .action(async (id, choices) => (await import('./respond.ts')).answer(id, choices));

command('run <agent> <text>', 'start a session of claude or codex in this folder')
  .option('--read-only', 'the agent can read and cannot change anything')
  .option('--worktree', 'work in a new git worktree, on a branch of its own')
  .addOption(new Option('--plan', 'begin in plan mode').conflicts('readOnly'))
  .addOption(imageOption())
  .action(async (agent, text, options) => (await import('./run.ts')).run(agent, text, options));

command('send <id> <text>', 'send a message to a session; a finished one is resumed')
  .option('--steer', 'put it into the running turn (the default, where the session allows)')
  .addOption(new Option('--queue', 'hold it until the running turn ends').conflicts('steer'))
  .addOption(imageOption())
  .addHelpText('after', `\n${ID_HELP}`)
  .action(async (id, text, options) => (await import('./control.ts')).send(id, text, options));

command('stop <id>', 'interrupt a session, end its running command and drop its queue').action(async (id) =>
  (await import('./control.ts')).stop(id),
);

command('effort <id> <level>', "change one session's effort: up, down, or a level").action(async (id, level) =>
  (await import('./control.ts')).effort(id, level),
);

command('explain <command>', 'how a shell command in this folder would be rated; it is not run')
  .addHelpText('after', "\nQuote the command as one argument: flybridge explain 'git log | head'")
  .action(async (text) => (await import('./explain.ts')).explain(text));

command('log', 'who answered or started what, from where, and when')
  .option('-n, --limit <count>', 'how many of the newest entries', positiveInteger, 50)
  .action(async (options) => (await import('./log.ts')).log(options));

command('setup [host...]', 'connect installed agents, showing what that changes')
  .option('-y, --yes', 'do not ask')
  .option('--remove', 'undo it')
  .action(async (hosts, options) => (await import('./setup.ts')).setup(hosts, options));

const project = command('project', 'the folders that a gateway may reach');
project
  .command('add [dir]')
  .description('register a folder, by default this one, with its git worktrees')
  .action(async (folder) => (await import('./project.ts')).add(folder));
project
  .command('list', { isDefault: true })
  .description('list them')
  .action(async () => (await import('./project.ts')).list());
project
  .command('remove [id-or-dir]')
  .description('forget one, by default this folder; no file is touched')
  .action(async (which) => (await import('./project.ts')).remove(which));

command('pair <url>', 'join a gateway: prints a code to approve there, and waits')
  .option('--key-file', "keep this machine's key in a private file, even if there is a keychain")
  .action(async (url, options) => (await import('./pair.ts')).pair(url, options));

command('unpair', "leave the gateway, and delete this machine's key").action(async () =>
  (await import('./pair.ts')).unpair(),
);

command('daemon', 'run the daemon in the foreground')
  .option('--stop', 'stop the one that is running')
  .option('--exit-with-parent', 'exit when standard input ends')
  .action(async (options) => (await import('./daemon.ts')).daemon(options));

const gateway = command('gateway', 'run a gateway, where your machines and your phone meet')
  .option('--port <number>', 'the port to listen on; 0 takes any', port, 8790)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--public-url <url>', 'the https:// address of the proxy in front of it')
  .option('--trust-proxy', "take a client's address from X-Forwarded-For")
  .option('--data <folder>', 'where its SQLite database is (default: ~/.microbridge/gateway)')
  .addOption(new Option('--database-url <url>', 'use PostgreSQL instead').env('FLYBRIDGE_DATABASE_URL'))
  .option('--metrics-port <number>', 'serve Prometheus metrics on this loopback port', port)
  .option('--allow-target <origin>', 'let push and webhooks reach this private address; may be repeated', repeated)
  .action(async (options) => (await import('./gateway.ts')).gateway(options));

command('approve <code>', "approve a machine's pairing, for the owner", gateway).action(async (code) =>
  (await import('./gateway.ts')).approve(code, gateway.opts()),
);

command('owner-link', 'print a new link that signs the owner in, once', gateway).action(async () =>
  (await import('./gateway.ts')).ownerLink(gateway.opts()),
);

command('rotate-key', 'replace the key that signs commands', gateway).action(async () =>
  (await import('./gateway.ts')).rotate(gateway.opts()),
);

command('demo', 'a throw-away tour with sample sessions').action(async () =>
  (await import('./demo.ts')).demo(program.opts()),
);

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) fail(messageOf(error));
  else if (error.exitCode !== 0) fail(`${error.message.replace(/^error: /, '')}\nAdd --help to see how it is used.`);
});
