export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // Node.js loads the tests and the source itself, as it does for the server's workers, and once for all of a process's
  // test files. jest's own runner would load a second copy of every module for each file.
  runner: 'jest-light-runner/child-process',
  setupFilesAfterEnv: ['<rootDir>/test/support/setup.ts'],
  // jest would leave one core idle, which is half of a small machine.
  maxWorkers: '100%',
};
