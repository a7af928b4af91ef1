import { release, type } from 'node:os';
import { DEVICE_VERSION } from '../protocol/device.ts';
import { VERSION } from '../system/installation.ts';

/** Protocol v1 admits only one platform, so the true system goes in `osVersion`. */
export const bridgeIdentity = {
  bridgeVersion: VERSION,
  protocolVersion: DEVICE_VERSION,
  platform: 'darwin',
  osVersion: `${type()} ${release()}`,
};
