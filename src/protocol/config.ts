import * as v from 'valibot';
import { limits } from './limits.ts';

export const KEY_COUNT = 6;

const text = v.pipe(v.string(), v.maxLength(limits.idChars));
const list = v.pipe(v.array(text), v.maxLength(limits.adapters));
const count = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));

/** Adapter ids become keys of objects and of the config file. */
export const AdapterId = v.pipe(
  v.string(),
  v.nonEmpty(),
  v.maxLength(limits.labelChars),
  v.notValues(['__proto__', 'prototype', 'constructor']),
);

const StateColors = v.object({
  idle: text,
  thinking: text,
  working: text,
  awaiting_approval: text,
  done: text,
  error: text,
});
export type StateColors = v.InferOutput<typeof StateColors>;

/** The settings that bus protocol v0 defines. */
const BusConfig = v.object({
  key_source: v.picklist(['most_recent', 'focused_app', 'pinned', 'priority', 'custom']),
  pinned_session_ids: list,
  app_priority: list,
  custom_key_ids: list,
  pinned_focus: v.optional(text),
  approvals_interrupt: v.boolean(),
  pause_leds: v.boolean(),
  appearance: v.picklist(['system', 'light', 'dark']),
  lighting_preset: v.picklist(['codex', 'phosphor', 'custom']),
  state_colors: StateColors,
  adapters: v.pipe(v.record(AdapterId, v.object({ enabled: v.boolean() })), v.maxEntries(limits.adapters)),
  hardware_control_enabled: v.boolean(),
  brightness: v.pipe(
    count(255),
    v.transform((percent) => Math.min(percent, 100)),
  ),
  sleep_minutes: count(2 ** 32 - 1),
});
export type BusConfig = v.InferOutput<typeof BusConfig> & { frontmost_app?: string };

/** Flybridge's own settings. Only the file can change them. */
const LocalConfig = v.object({
  desk_port: v.optional(count(65_535)),
  allow_agent_callers: v.boolean(),
  allow_auto_approval: v.boolean(),
  remote_instruct_unasking: v.boolean(),
  remote_tier_c_hints: v.array(
    v.picklist(['destructive', 'gitPush', 'productionHint', 'secretsTouch', 'touchesOutsideProject']),
  ),
  stay_awake_minutes: count(7 * 24 * 60),
  claude_permission_mode: v.picklist(['manual', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions']),
  codex_approval_policy: v.picklist(['untrusted', 'on-request', 'never']),
  codex_sandbox: v.picklist(['read-only', 'workspace-write', 'danger-full-access']),
});

export type Config = v.InferOutput<typeof BusConfig> & v.InferOutput<typeof LocalConfig>;

const optionalBusEntries = { ...v.partial(BusConfig).entries, state_colors: v.optional(v.partial(StateColors)) };

export const ConfigFile = v.object({ ...optionalBusEntries, ...v.partial(LocalConfig).entries });
export type ConfigFile = v.InferOutput<typeof ConfigFile>;

export const ConfigUpdate = v.object({
  ...optionalBusEntries,
  pinned_focus: v.nullish(text),
  frontmost_app: v.nullish(text),
});
export type ConfigUpdate = v.InferOutput<typeof ConfigUpdate>;

export const busConfigKeys = Object.keys(BusConfig.entries) as (keyof typeof BusConfig.entries)[];

const palettes: Record<'codex' | 'phosphor', StateColors> = {
  codex: {
    idle: '#E9E9E6',
    thinking: '#3D7EFF',
    working: '#3D7EFF',
    awaiting_approval: '#FFB000',
    done: '#30C463',
    error: '#FF453A',
  },
  phosphor: {
    idle: '#4A4A52',
    thinking: '#FFB454',
    working: '#FF6A00',
    awaiting_approval: '#FF3D00',
    done: '#3DDC84',
    error: '#FF4757',
  },
};

export function withDefaults(file: ConfigFile): Config {
  const preset = file.lighting_preset ?? 'codex';
  return {
    key_source: 'focused_app',
    pinned_session_ids: [],
    app_priority: [],
    custom_key_ids: Array<string>(KEY_COUNT).fill(''),
    approvals_interrupt: true,
    pause_leds: false,
    appearance: 'system',
    lighting_preset: preset,
    hardware_control_enabled: false,
    brightness: 80,
    sleep_minutes: 3,
    allow_agent_callers: false,
    allow_auto_approval: true,
    remote_instruct_unasking: false,
    remote_tier_c_hints: [],
    stay_awake_minutes: 120,
    claude_permission_mode: 'manual',
    codex_approval_policy: 'on-request',
    codex_sandbox: 'workspace-write',
    ...file,
    state_colors: preset === 'custom' ? { ...palettes.codex, ...file.state_colors } : palettes[preset],
    // Claude Code waits for consent because connecting it installs a plugin. Codex needs nothing installed.
    adapters: { claude: { enabled: false }, codex: { enabled: true }, ...file.adapters },
  };
}
