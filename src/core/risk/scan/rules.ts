// What well-known commands do. A rule applies when its program, its verb and its flag all match.
import type { Concern } from '../findings.ts';

export interface Rule {
  programs: string;
  /** Matched against the first operands, joined by spaces. */
  verb?: RegExp;
  /** Matched against each option's name. */
  flag?: RegExp;
  unlessFlag?: RegExp;
}

export interface RuleGroup {
  concern: Concern;
  reason: string;
  rules: Rule[];
}

const DRY_RUN = /^(-[a-z]*n|--dry-run)/;
const NODE_MANAGERS = 'npm pnpm yarn bun';
const SYSTEM_MANAGERS = 'apt apt-get dnf yum zypper apk brew port snap cargo gem go pipx';
const GIT_CHANGES =
  /^(add|am|apply|checkout|cherry-pick|clean|commit|init$|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch)( |$)/;

const group = (concern: Concern, reason: string, ...rules: Rule[]): RuleGroup => ({ concern, reason, rules });

/** Commands that write to the folder that they run in. */
export const WRITES_HERE: Rule[] = [
  { programs: 'git', verb: GIT_CHANGES },
  { programs: NODE_MANAGERS, verb: /^(install|i|ci|add|init|uninstall|remove)\b/ },
];

export const RULE_GROUPS: RuleGroup[] = [
  group('flybridge', 'Controls Flybridge itself', { programs: 'flybridge flybridge.js microbridged microbridgectl' }),
  group('agentSettings', "Changes an agent's settings", {
    programs: 'claude codex gemini opencode cursor-agent',
    verb: /^(config|mcp|plugins?|extensions|auth|login|logout|features)\b/,
  }),
  group('agentSettings', 'Starts an agent that does not ask', {
    programs: 'claude codex gemini',
    flag: /^--(dangerously|yolo)/,
  }),

  group('privilege', 'Runs as another user', { programs: 'sudo sudoedit doas su pkexec runuser chroot nsenter' }),
  group(
    'privilege',
    "Changes the system's services or security",
    {
      programs: 'mount umount passwd useradd usermod userdel visudo dscl csrutil spctl tccutil setcap modprobe insmod',
    },
    { programs: 'iptables nft ufw pfctl shutdown reboot halt poweroff' },
    { programs: 'systemctl launchctl', verb: /^(?!status|list|show|print|is-|cat)./ },
    { programs: 'service', verb: /^\S+ (?!status)/ },
    { programs: 'brew', verb: /^services (?!list|info)/ },
    { programs: 'crontab', unlessFlag: /^-l$/ },
    { programs: 'chmod', verb: /^([ugoa]*[+=][rwx]*s|0?[2-7][0-7]{3} )/ },
    { programs: 'chown', verb: /^(root|0)\b/ },
    { programs: 'docker podman', flag: /^--privileged$/ },
  ),

  group(
    'destructive',
    'Deletes a folder and all in it',
    { programs: 'rm', flag: /^(-[a-zA-Z]*[rR]|--r)/ },
    { programs: 'rimraf' },
  ),
  group('destructive', 'Removes a folder', { programs: 'rmdir' }),
  group(
    'destructive',
    'Deletes every file that matches',
    { programs: 'find', flag: /^-delete$/ },
    { programs: 'rsync', flag: /^--del/ },
  ),
  group(
    'destructive',
    'Erases data for good',
    { programs: 'shred mkfs wipefs fdisk sfdisk parted blkdiscard' },
    { programs: 'diskutil', verb: /^(erase|zero|partition|reformat|secureErase)/ },
    { programs: 'docker podman docker-compose', verb: /^(system prune|volume (rm|prune))/ },
    { programs: 'docker podman docker-compose', verb: /\bdown\b/, flag: /^(-v|--volumes)$/ },
  ),
  group(
    'destructive',
    'Discards work that is not committed',
    { programs: 'git', verb: /^reset\b/, flag: /^--ha/ },
    { programs: 'git', verb: /^clean\b/, unlessFlag: DRY_RUN },
    { programs: 'git', verb: /^(checkout|switch|worktree remove)\b/, flag: /^(-f|--force|--discard-changes)$/ },
    { programs: 'git', verb: /^(checkout|restore)( \S+)? (\.|:\/)$/, unlessFlag: /^(-S|--staged)$/ },
    { programs: 'git', verb: /^stash (drop|clear)\b/ },
  ),
  group(
    'destructive',
    'Deletes or rewrites git history',
    { programs: 'git', verb: /^push\b/, flag: /^(-[a-z]*[fd]|--(force|delete|mirror|prune))/ },
    { programs: 'git', verb: /^push .*(?<= )[+:]/ },
    { programs: 'git', verb: /^branch\b/, flag: /^(-[a-z]*[Df]|--force)/ },
    { programs: 'git', verb: /^(filter-branch|filter-repo|reflog (expire|delete)|prune)\b/ },
    { programs: 'git', verb: /^update-ref\b/, flag: /^-d$/ },
    { programs: 'gh', verb: /^(repo|release) delete\b/ },
  ),
  group(
    'destructive',
    'Drops or empties database objects',
    { programs: 'dropdb dropuser' },
    {
      programs: `rails rake mix prisma supabase sequelize artisan php ${NODE_MANAGERS}`,
      verb: /\b(db[: ](drop|reset|wipe)|migrate[: ](reset|fresh)|ecto\.(drop|reset))\b/,
    },
    { programs: 'prisma', flag: /^--(force-reset|accept-data-loss)$/ },
    { programs: 'python django-admin manage.py', verb: /^(\S*manage\.py )?(flush|reset_db)$/ },
  ),
  group(
    'destructive',
    'Deletes live resources',
    { programs: 'terraform tofu pulumi cdk', verb: /^destroy\b/ },
    { programs: 'kubectl oc helm', verb: /^(delete|uninstall)\b/ },
    { programs: 'aws gcloud az gsutil heroku fly flyctl', verb: /(^|[ :])(delete|terminate|destroy|rm|rb)\b/ },
  ),

  group(
    'secrets',
    'Reads stored credentials',
    { programs: 'security', verb: /^(find-|dump-|export|unlock-|add-|delete-)/ },
    { programs: 'secret-tool keyring pass op bw vault sops ssh-add' },
    { programs: 'gpg', flag: /^(-d|--decrypt|--export-secret)/ },
    { programs: 'gh', verb: /^(auth token|secret)\b/ },
    { programs: 'gh', verb: /^auth\b/, flag: /^(-t|--show-token)$/ },
    { programs: 'git', verb: /^credential/ },
    { programs: 'npm', verb: /^token\b/ },
    { programs: 'aws', verb: /^(secretsmanager|configure (get|export)|ssm get-param|ecr get-login)/ },
    { programs: 'gcloud az', verb: /^(secrets|keyvault|auth .*print-|account get-access-token)/ },
    { programs: 'kubectl oc', verb: /^(get|describe) secret/ },
  ),
  group(
    'secrets',
    'Prints the environment, with any secrets in it',
    { programs: 'env printenv', verb: /^$/ },
    { programs: 'export declare typeset set', verb: /^$/, unlessFlag: /^-(?![px]$)|^-x$/ },
  ),

  group(
    'production',
    'Deploys or changes live systems',
    { programs: 'terraform tofu pulumi', verb: /^(apply|destroy|up|import)\b/ },
    {
      programs: 'kubectl oc',
      verb: /^(apply|create|delete|replace|patch|scale|drain|set|edit|rollout (?!status|history))/,
      unlessFlag: /^--dry-run$/,
    },
    { programs: 'helm', verb: /^(install|upgrade|uninstall|rollback)\b/, unlessFlag: /^--dry-run$/ },
    { programs: 'vercel netlify', flag: /^--prod/ },
    {
      programs:
        'vercel netlify fly flyctl firebase wrangler serverless sls cdk sam kamal cap eb gcloud aws az prisma supabase',
      verb: /(^| )(deploy|promote)( |$)/,
    },
    { programs: 'railway', verb: /^up\b/ },
  ),
  group(
    'production',
    'Publishes a release',
    {
      programs: `${NODE_MANAGERS} cargo poetry uv lerna changeset vsce`,
      verb: /^(publish|unpublish|yank)( |$)/,
      unlessFlag: /^--dry-run$/,
    },
    { programs: 'docker podman gem twine', verb: /^(push|upload)\b/ },
    { programs: 'gh', verb: /^release (create|upload|edit)\b/ },
  ),

  group(
    'push',
    'Pushes to a git remote',
    { programs: 'git', verb: /^(push|send-pack|(subtree|lfs) push)( |$)/ },
    { programs: 'git-push' },
  ),
  group('push', 'Merges into a remote branch', { programs: 'gh', verb: /^pr merge\b/ }),

  group(
    'writesOutside',
    'Installs or removes programs for the whole machine',
    { programs: SYSTEM_MANAGERS, verb: /^(install|reinstall|uninstall|upgrade|purge)\b/ },
    { programs: NODE_MANAGERS, verb: /^(install|i|add|uninstall|remove|update)\b/, flag: /^(-g|--global)$/ },
  ),
  group('writesOutside', "Changes the owner's git settings", {
    programs: 'git',
    verb: /^config \S+ \S/,
    flag: /^--(global|system)$/,
  }),

  group(
    'install',
    'Installs packages',
    { programs: NODE_MANAGERS, verb: /^(install|i|ci|add|update|upgrade|up|dlx|create)( |$)/ },
    { programs: 'yarn', verb: /^$/, unlessFlag: /^(-v|--version)$/ },
    {
      programs: `${SYSTEM_MANAGERS} pip uv poetry pipenv pdm conda mamba bundle composer pod`,
      verb: /^((pip|tool) )?(install|reinstall|add|get|sync|upgrade|require)\b/,
    },
    { programs: 'pacman', flag: /^-S/ },
    { programs: 'npx', flag: /^(-y|--yes|-p|--package)$/ },
    { programs: 'uvx bunx pnpx' },
  ),
  group(
    'network',
    'Uses the network',
    {
      programs:
        'curl wget http https aria2c ssh scp sftp nc ncat netcat socat telnet ftp ping traceroute dig nslookup host whois',
    },
    { programs: 'gh aws gcloud az gsutil kubectl heroku vercel netlify fly flyctl' },
    { programs: 'rsync', verb: /:/ },
    { programs: 'git', verb: /^(clone|fetch|pull|ls-remote|submodule update|remote update)\b/ },
    {
      programs: `docker podman ${NODE_MANAGERS} cargo`,
      verb: /^(pull|push|login|publish|view|audit|outdated|search)( |$)/,
    },
  ),
];
