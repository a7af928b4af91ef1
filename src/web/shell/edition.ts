import type { FunctionComponent, VNode } from 'preact';
import type { Machine } from '../machines/machine.ts';
import type { IconName } from '../ui/icon.tsx';
import type { ScreenName } from './route.ts';

/** An entry in the navigation. `g` and then its first letter goes there. */
export interface Place {
  screen: ScreenName;
  label: string;
  icon: IconName;
  /** Screens that are reached from it. */
  covers?: ScreenName[];
}

/** All that differs between the app on the desk and the app on a gateway. */
export interface Edition {
  /** After the inbox and Start. */
  places: Place[];
  /** What stands in for the app until it has something to show. */
  gate(): VNode | undefined;
  /** Its own screens. */
  screen(name: ScreenName, machine: Machine | undefined): VNode | undefined;
  Banners: FunctionComponent;
  EmptyInbox: FunctionComponent;
  /** Under the inbox's cards. */
  InboxFoot?: FunctionComponent;
  /** Beside the app's name, or on a narrow screen the inbox's. */
  Tools?: FunctionComponent;
  /** Makes any picture fit to send. Without it, files go as they are. */
  shrink?(file: File): Promise<File>;
}

export let edition: Edition;

export function setEdition(chosen: Edition): void {
  edition = chosen;
}
