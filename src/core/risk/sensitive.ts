// Which files are secret, or steer an agent or Flybridge. Known by the shape of the path, never by a bare word.
import { folded, isWithin, lastName } from './path-text.ts';
import type { Site } from './site.ts';

type Owner = 'flybridge' | 'agentSettings';

const SAMPLE = /[._-](example|sample|template|tmpl|dist|defaults|schema|pub)(\.\w+)?$/;
const SOURCE_CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cpp|cs|php|md|html|css)$/;

const SECRET_NAMES = [
  /^\.env($|[._~-])|^\.envrc$|^\.dev\.vars|^\.flaskenv$|(?<!process|meta)\.env$/,
  /^id_(rsa|dsa|ecdsa|ed25519)|^ssh_host_\w+_key$/,
  /.\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keychain(-db)?|tfvars|tfstate(\.backup)?)$/,
  /^[._]netrc$|^\.(pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg|boto|\w+_history)$/,
  /^\.(secrets?|credentials|token)$|^kubeconfig$/,
  /^\.?(secrets?|credentials?|client_secret|service[-_]?account)([._-][\w.-]*)?\.(json|ya?ml|toml|ini|txt|env|enc|csv)$/,
];
const SECRET_PLACES = [
  /\/\.(ssh|aws|gnupg|kube|azure|password-store)(\/|$)/,
  /\/(\.config\/(gcloud|gh|op|rclone)|library\/keychains|\.local\/share\/keyrings)(\/|$)/,
  /\/\.docker\/config\.json$|\/etc\/g?shadow$|^\/proc\/.*\/environ$/,
];
/** These words also name ordinary modules, so source code is exempt. */
const SECRET_UNLESS_CODE = /\/\.?secrets\/[^/]+\.\w+$|\/\.secrets\/|\/\.[^/]+\/credentials$/;

/** Ordinary in a project, unless a credential has been put in. */
const MAY_HOLD_CREDENTIAL = /\/(\.npmrc|\.yarnrc\.yml|\.git\/config)$/;
const CREDENTIAL = /_auth|_password|npmAuth|extraheader|https?:\/\/[^\s/@]+@/i;

const AGENT_SETTINGS = [
  /\/\.(claude|codex|cursor|gemini|opencode)(\/|$)|\/\.claude[^/]*\.json[^/]*$/,
  /\/(\.mcp\.json|\.vscode\/mcp\.json|opencode\.jsonc?)$/,
  /\/(\.config\/opencode|\.local\/share\/opencode|etc\/(claude-code|codex|gemini-cli|opencode))(\/|$)/,
  /\/application support\/claude(code)?(\/|$)/,
];
const FLYBRIDGE_FILES = /\/\.microbridge(\/|$)|\/microbridged\.sock$|flybridge[^/]{0,40}\.(plist|service)$/;
/** Agents keep ordinary checkouts in here. */
const WORKTREES = /\/\.(claude|codex|cursor|microbridge)\/worktrees(?=\/)/g;

export const MOVED_BY_VARIABLE: Record<string, Owner> = {
  MICROBRIDGE_SOCKET: 'flybridge',
  MICROBRIDGE_CONFIG: 'flybridge',
  CLAUDE_CONFIG_DIR: 'agentSettings',
  CODEX_HOME: 'agentSettings',
};

const movedPlacesBySite = new WeakMap<Site, [path: string, Owner][]>();

function movedPlaces(site: Site): [path: string, Owner][] {
  const places =
    movedPlacesBySite.get(site) ??
    Object.entries(MOVED_BY_VARIABLE).flatMap(([name, owner]): [string, Owner][] => {
      const path = site.disk.variable(name);
      return path?.startsWith('/') ? [[folded(site.resolve(path).path), owner]] : [];
    });
  movedPlacesBySite.set(site, places);
  return places;
}

function hasSecretShape(path: string): boolean {
  if (SECRET_PLACES.some((shape) => shape.test(path))) return true;
  const name = lastName(path);
  const looksSecret =
    SECRET_NAMES.some((shape) => shape.test(name)) || (SECRET_UNLESS_CODE.test(path) && !SOURCE_CODE.test(name));
  return looksSecret && !SAMPLE.test(name);
}

function holdsCredential(site: Site, path: string): boolean {
  if (site.isOutside(path)) return true;
  if (!site.entry(path)) return false;
  const text = site.text(path);
  return text === undefined || CREDENTIAL.test(text);
}

export function isSecret(site: Site, path: string): boolean {
  const shape = folded(path);
  return hasSecretShape(shape) || (MAY_HOLD_CREDENTIAL.test(shape) && holdsCredential(site, path));
}

/** Whether a path belongs to Flybridge or to an agent's settings. */
export function ownerOf(site: Site, path: string): Owner | undefined {
  const shape = folded(path).replace(WORKTREES, '');
  if (FLYBRIDGE_FILES.test(shape)) return 'flybridge';
  const isBesideClaude = shape.startsWith(`${folded(site.home)}/.claude`);
  if (isBesideClaude || AGENT_SETTINGS.some((settings) => settings.test(shape))) return 'agentSettings';
  return movedPlaces(site).find(([place]) => isWithin(shape, place))?.[1];
}
