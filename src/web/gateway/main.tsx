import { startApp } from '../shell/start-app.tsx';
import { AccountScreen } from './account-screens.tsx';
import { Banners } from './banners.tsx';
import { account, connect } from './client.ts';
import { mustInstall } from './device.ts';
import { EmptyInbox } from './empty-inbox.tsx';
import { InstallGuide } from './install-guide.tsx';
import { followLinks } from './links.ts';
import { followPushes } from './push.ts';
import { SentList } from './sent-list.tsx';
import { shrink } from './shrink.ts';
import { SignIn } from './sign-in.tsx';

followLinks();
if (!mustInstall) {
  connect();
  followPushes();
}
startApp({
  places: [
    { screen: 'machines', label: 'Machines', icon: 'machine', covers: ['machine', 'log'] },
    { screen: 'settings', label: 'Settings', icon: 'sliders' },
  ],
  gate: () => (mustInstall ? <InstallGuide /> : account.value ? undefined : <SignIn />),
  screen: (name, machine) => {
    if (name === 'machine' || name === 'machines' || name === 'settings')
      return <AccountScreen name={name} machine={machine} />;
    // With no machine to start on, pairing one comes first.
    return name === 'start' ? <AccountScreen name="machines" machine={machine} /> : undefined;
  },
  Banners,
  EmptyInbox,
  InboxFoot: SentList,
  shrink,
});
