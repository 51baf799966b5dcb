import { NotModelled } from '../../values/errors.ts';
import { cause, type Cause } from '../refusals.ts';
import type { Schema, ValidationRule } from '../schema/schema.ts';
import { walk, type Check } from '../schema/walk.ts';
import { equal, type Json } from '../../values/json.ts';
import { evaluate, Failure } from './evaluate.ts';
import { parse, unsupported, Unsupported } from './parse.ts';

const WRONG_SHAPE = /^(Required|Unsupported|Too)|must be of type/;
const SKIPPED =
  'some validation rules were not checked because the object was invalid; correct the existing errors to complete validation';

/** The server evaluates no rule over an object of the wrong shape, and says so. */
export function skippedRules(schema: Schema, causes: Cause[]): Cause | undefined {
  return causes.some(({ message }) => WRONG_SHAPE.test(message)) && hasRules(schema)
    ? cause.invalid('<nil>', null, SKIPPED)
    : undefined;
}

/**
 * Checks the values that a write changes against their `x-kubernetes-validations`. A rule that needs more of CEL than
 * is modelled makes the write not modelled, unless it is to be ignored.
 */
export function ruleCauses(root: Schema, object: Json, old: Json | undefined, unknown: 'refuse' | 'ignore'): Cause[] {
  const check: Check = (schema, value, path, was) =>
    (schema['x-kubernetes-validations'] ?? []).flatMap((rule) => {
      try {
        return checkRule(rule, schema, value, was, path || '<nil>');
      } catch (error) {
        if (!(error instanceof Unsupported)) throw error;
        if (unknown === 'ignore' || equal(value, was)) return [];
        throw new NotModelled(`the CRD's validation rule on ${path || 'the object'}: ${rule.rule.trim()}`);
      }
    });
  return walk(check, root, object, '', old);
}

function checkRule(rule: ValidationRule, schema: Schema, value: Json, old: Json | undefined, path: string): Cause[] {
  if (rule.optionalOldSelf) unsupported();
  if (/\boldSelf\b/.test(rule.rule) ? old === undefined : equal(value, old)) return [];
  const scope = new Map([['self', value]]).set('oldSelf', old ?? null);
  try {
    return evaluate(parse(rule.rule), scope) === true ? [] : [broken(rule, schema, value, path, scope)];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [
      cause.invalid(path, schema.type ?? '', `${error.message} evaluating rule: ${(rule.message ?? rule.rule).trim()}`),
    ];
  }
}

function broken(rule: ValidationRule, schema: Schema, value: Json, path: string, scope: Map<string, Json>): Cause {
  const field = path === '<nil>' && rule.fieldPath ? rule.fieldPath.slice(1) : path + (rule.fieldPath ?? '');
  const computed = rule.messageExpression && evaluate(parse(rule.messageExpression), scope);
  const detail = typeof computed === 'string' ? computed : (rule.message?.trim() ?? `failed rule: ${rule.rule.trim()}`);
  if (rule.reason === 'FieldValueRequired') return cause.required(field, detail);
  if (rule.reason === 'FieldValueForbidden') return cause.forbidden(field, detail);
  return cause.invalid(field, schema.type ?? value, detail);
}

function hasRules(schema: Schema | boolean | undefined): boolean {
  if (typeof schema !== 'object') return false;
  const children = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
  return schema['x-kubernetes-validations'] !== undefined || children.some(hasRules);
}
