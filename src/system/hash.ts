// Loaded on first use: an idle daemon needs no cryptography, and it costs memory.
const crypto = () => process.getBuiltinModule('node:crypto');

export function sha256(content: string | Buffer): string {
  return crypto().hash('sha256', content);
}

export function randomSecret(): string {
  return crypto().randomBytes(32).toString('base64url');
}
