import { contract } from './contract.ts';
import { codex, useWorld } from './hosts.ts';
import { startedContract } from './started-contract.ts';

const context = useWorld();
contract(context, codex, 'started');
startedContract(context, codex);
