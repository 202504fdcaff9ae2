/** Milliseconds since 1970. Everything that needs the time is handed one of these, so that tests can move it. */
export type Clock = () => number;
