export async function up(): Promise<void> {}

export { down } from './001-initial.ts';
