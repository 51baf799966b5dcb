import { testCases } from '../harness/vitest.ts';

testCases('cases');
