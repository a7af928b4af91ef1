import { contract } from './contract.ts';
import { claude, useWorld } from './hosts.ts';
import { terminalContract } from './terminal-contract.ts';

const context = useWorld();
contract(context, claude, 'terminal');
terminalContract(context, claude);
