export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  testEnvironment: '<rootDir>/test/support/environment.js',
  testTimeout: 120_000,
  // jest would leave one core idle, which is half of a small machine.
  maxWorkers: '100%',
  // Node.js never frees the modules that jest loads for a test file.
  workerIdleMemoryLimit: '1GB',
};
