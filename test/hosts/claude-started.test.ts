import { contract } from './contract.ts';
import { claude, useWorld } from './hosts.ts';
import { startedContract } from './started-contract.ts';

const context = useWorld();
contract(context, claude, 'started');
startedContract(context, claude);
