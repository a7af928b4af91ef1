import { contract } from './contract.ts';
import { codex, useWorld } from './hosts.ts';
import { terminalContract } from './terminal-contract.ts';

const context = useWorld();
contract(context, codex, 'terminal');
terminalContract(context, codex);
