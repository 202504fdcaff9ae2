import { TestEnvironment } from 'jest-environment-node';
import './brief-life.cjs';

/** jest loads every module afresh for each test file, which takes seconds for the whole server. Node.js does it once. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.importNatively = (specifier) => import(specifier);
  }
}
