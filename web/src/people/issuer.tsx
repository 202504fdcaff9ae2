/** Names who issued a credential, if not its owner, since they could have used it too. */
export function Issuer({ of: { email, issuedBy } }: { of: { email: string; issuedBy: string } }) {
  if (issuedBy === email) return null;
  return <div className="muted small">Set up by {issuedBy === 'operator' ? 'whoever runs the server' : issuedBy}</div>;
}
