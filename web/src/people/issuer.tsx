/** Names whoever else could have used a credential. */
export function Issuer({ of: { email, issuedBy } }: { of: { email: string; issuedBy: string } }) {
  if (issuedBy === email) return null;
  return <div className="muted small">Set up by {issuedBy === 'operator' ? 'whoever runs the server' : issuedBy}</div>;
}
