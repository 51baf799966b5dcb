import { NotModelled } from '../errors.ts';
import { cause, type Cause } from '../refusals.ts';
import type { Schema, ValidationRule } from '../schema/schema.ts';
import { equal, type Json } from '../value.ts';
import { evaluate, Failure } from './evaluate.ts';
import { parse, unsupported, Unsupported } from './parse.ts';

/** Checks a value against the `x-kubernetes-validations` of its own schema. */
export function ruleCauses(schema: Schema, value: Json, old: Json | undefined, path: string): Cause[] {
  return (schema['x-kubernetes-validations'] ?? []).flatMap((rule) => {
    const transition = /\boldSelf\b/.test(rule.rule);
    if (transition && old === undefined && !rule.optionalOldSelf) return [];
    const unchanged = equal(value, old);
    if (unchanged && !transition) return [];
    try {
      if (rule.optionalOldSelf) unsupported();
      const scope = new Map([['self', value]]).set('oldSelf', old ?? null);
      return evaluate(parse(rule.rule), scope) === true ? [] : [broken(rule, schema, value, path, scope)];
    } catch (error) {
      if (error instanceof Failure) {
        return [
          cause.invalid(
            path,
            schema.type ?? '',
            `${error.message} evaluating rule: ${(rule.message ?? rule.rule).trim()}`,
          ),
        ];
      }
      if (!(error instanceof Unsupported)) throw error;
      if (unchanged) return [];
      throw new NotModelled(`the CRD's validation rule on ${path}: ${rule.rule.trim()}`);
    }
  });
}

function broken(rule: ValidationRule, schema: Schema, value: Json, path: string, scope: Map<string, Json>): Cause {
  const field = path === '<nil>' && rule.fieldPath ? rule.fieldPath.slice(1) : path + (rule.fieldPath ?? '');
  const computed = rule.messageExpression && evaluate(parse(rule.messageExpression), scope);
  const detail = typeof computed === 'string' ? computed : (rule.message?.trim() ?? `failed rule: ${rule.rule.trim()}`);
  if (rule.reason === 'FieldValueRequired') return cause.required(field, detail);
  if (rule.reason === 'FieldValueForbidden') return cause.forbidden(field, detail);
  return cause.invalid(field, schema.type ?? value, detail);
}
