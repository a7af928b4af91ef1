const KiB = 1024;
const MiB = 1024 * KiB;
const second = 1000;
const minute = 60 * second;
const day = 24 * 60 * minute;

/** Every bound that Flybridge enforces. docs/limits.md says what happens past each. */
export const limits = {
  busLineChars: MiB,
  busClients: 512,
  /** One message of the app protocol: room for a full set of images in base64. */
  appMessageBytes: 32 * MiB,
  /** Output that a client has not read yet. */
  clientBacklogBytes: 16 * MiB,
  /** Commands of one app connection that have had no outcome yet. */
  commandsInFlight: 256,
  /** One message from an agent, such as a tool's whole input. */
  agentMessageBytes: 64 * MiB,

  sessions: 10_000,
  adapters: 256,
  requests: 1000,
  idChars: 512,
  labelChars: 256,
  titleChars: 4096,
  derivedTitleChars: 80,
  uriChars: 4096,

  previewChars: 1500,
  inlineDetailChars: 8000,
  detailPageChars: 100_000,
  diffedFileBytes: 2 * MiB,
  lastMessageChars: 2000,
  activityEntries: 200,
  activityEntryChars: 50_000,
  activityChars: 400_000,

  instructionChars: 200_000,
  noteChars: 8000,
  images: 4,
  imageBytes: 5 * MiB,
  queuedMessages: 20,
  queuedMessageMs: day,

  /** Sessions that we started and that are mid-turn, over all agents. */
  runningSessions: 8,
  /** Sessions that we started and still list. */
  keptSessions: 100,
  /** How long an agent that we started may sit idle before its process is ended. */
  idleChildMs: 10 * minute,
  agentReplyMs: 10 * second,
  agentStartMs: 60 * second,
  adapterEvidenceMs: 3 * second,
  shutdownMs: 10 * second,

  leaseMs: { least: second, usual: 30 * minute, most: day },

  logEntries: 1_000_000,
  logDetailChars: 8000,
  logPageEntries: 500,
  diagnosticLogBytes: 5 * MiB,

  projects: 1000,
  /** Signed commands that are remembered, and for how long one that acted answers to its idempotency key. */
  linkCommands: 50_000,
  linkResultMs: day,
  linkCommandsInFlight: 64,
  linkEvents: 10_000,
  /** The images of one command together. An agent echoes them in base64, which must fit `agentMessageBytes`. */
  linkImageBytes: 45 * MiB,

  deskSockets: 64,
  deskIdleMs: 30 * second,
  deskLogins: 32,
  deskLoginMs: 30 * day,
  signInLinkMs: 10 * minute,
  signInWaitMs: 5 * second,

  gatewayConnections: 50_000,
  gatewayBodyBytes: 4 * KiB,
  gatewayRequestMs: 20 * second,
  /** What a socket has sent and the gateway has not handled yet. */
  unhandledBytes: MiB,
  users: 1000,
  userMachines: 100,
  userLogins: 32,
  userSockets: 32,
  loginMs: 90 * day,
  ownerLinkMs: day,
  invitationMs: 7 * day,
  pairings: 1000,
  machineSessions: 1000,
  machineProjects: 1000,
  pendingCommands: 32,
  pendingPhotoBytes: 64 * MiB,
  listedCommands: 50,
  /** Short, since an approval must not arrive long after the person gave it. */
  answerLifeMs: 30 * second,
  commandLifeMs: 2 * minute,
  eventMemoryMs: 7 * day,
  historyMs: 30 * day,
  noticeDelayMs: 5 * second,
  noticeLifeMs: 60 * minute,
  noticeSendMs: 10 * second,
  noticeRetriesMs: [5 * second, 30 * second, 2 * minute],
  noticesInFlight: 256,
  noticeChars: 300,
  databaseMs: 10 * second,
  processLeaseMs: 30 * second,
  drainMs: 5 * second,

  requestRate: { burst: 600, everyMs: 20 },
  handshakeRate: { burst: 200, everyMs: 200 },
  pairingRate: { burst: 10, everyMs: minute },
  guessRate: { burst: 20, everyMs: 30 * second },
  eventRate: { burst: 20_000, everyMs: 1 },
  appRate: { burst: 1000, everyMs: 10 },
  noticeRate: { burst: 60, everyMs: 5 * second },
} as const;
